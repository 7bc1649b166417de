package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.RootId;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job's staged work and scope, with those of the open jobs that it takes inputs from.
 *
 * @param scope the version whose rows it covers, or null if that is gone and it covers every row
 * @param upstreams by job key
 */
record JobState(
        JobDefinition job,
        StagingArea.Staged staged,
        @Nullable RootContent scope,
        Map<Long, JobState> upstreams) {
    /** Jobs that lie further upstream of one another than this are taken for damage. */
    private static final int DEPTH_MAX = 1000;

    /** Reads a state that another process has loaded, with no request. It names no receipts. */
    static JobState read(Decoder in, TableStorage storage) {
        return read(in, storage, 0);
    }

    private static JobState read(Decoder in, TableStorage storage, int depth) {
        if (depth > DEPTH_MAX) {
            throw new MalformedException("its jobs are nested too deep");
        }
        JobDefinition job = JobDefinition.read(in.nested());
        StagingArea.Staged staged = new StagingArea(storage, job).readInline(in);
        RootContent scope = in.optional(
                () -> new RootContent(storage, storage.openRoot(staged.pin().scope(), in.bytes())));
        Map<Long, JobState> upstreams = new HashMap<>();
        in.list(() -> read(in, storage, depth + 1)).forEach(upstream -> upstreams.put(upstream.job.key(), upstream));
        return new JobState(job, staged, scope, upstreams);
    }

    void write(Encoder out, TableStorage storage) {
        new StagingArea(storage, job).writeInline(staged, out.nested(job.write(new Encoder())));
        out.optional(scope, content -> out.bytes(storage.seal(content.root())));
        out.list(upstreams.values(), upstream -> upstream.write(out, storage));
    }

    /** The newest version that any of these jobs' results may have read. */
    static RootId newestRead(List<JobState> jobs) {
        return jobs.stream().map(JobState::readRoot).reduce(RootId::later).orElseThrow();
    }

    private RootId readRoot() {
        return upstreams.values().stream()
                .map(JobState::readRoot)
                .reduce(staged.pin().readRoot(), RootId::later);
    }

    /** The same with the scope that the job has in {@code content}, if a refresh has moved that since it was loaded. */
    JobState in(Content content) {
        Pin pin = staged.pin().with(content.job(job.key()));
        if (pin.equals(staged.pin())) {
            return this;
        }
        TableStorage storage = content.storage();
        Optional<RootContent> moved = storage.findRoot(pin.scopeRoot()).map(root -> new RootContent(storage, root));
        return new JobState(job, staged.with(pin), moved.orElse(null), upstreams);
    }

    /** Whether it or a job upstream has published, or one upstream has ended. */
    boolean anyHasPublished(Content content) {
        return !job.recordIn(content).fieldIds().isEmpty()
                || job.upstreamInputs().stream().anyMatch(input -> !JobRecord.isOpen(content.job(input.jobKey())))
                || upstreams.values().stream().anyMatch(upstream -> upstream.anyHasPublished(content));
    }

    /**
     * A job covers whatever rows the table has once those of its scope cannot be followed: after a restore or an overwrite,
     * and if its definition was stored so late that a cleanup did not see it, and removed the row maps since.
     */
    boolean coversEveryRow(Content content) {
        return scope == null
                || scope.header().epoch() != content.header().epoch()
                || !content.header().hasRewritesSince(scope.header());
    }

    /** The jobs in the order given, except that each comes after those of them that lie upstream of it. */
    static List<JobState> upstreamFirst(List<JobState> jobs) {
        List<JobState> left = new ArrayList<>(jobs);
        List<JobState> ordered = new ArrayList<>();
        while (!left.isEmpty()) {
            int ready = 0;
            while (left.stream().anyMatch(left.get(ready)::isDownstreamOf)) {
                ready++;
            }
            ordered.add(left.remove(ready));
        }
        return ordered;
    }

    private boolean isDownstreamOf(JobState other) {
        return upstreams.containsKey(other.job.key())
                || upstreams.values().stream().anyMatch(upstream -> upstream.isDownstreamOf(other));
    }

    static boolean hasNewFragments(RootContent scope, RootContent latest) {
        State before = scope.root().state();
        State now = latest.root().state();
        // A large append may land with ids that it reserved earlier, so the counter alone does not tell.
        return before.header().epoch() != now.header().epoch()
                || before.nextFragmentId() != now.nextFragmentId()
                || before.fragments().diff(now.fragments()).anyMatch(change -> change.before() == null);
    }
}
