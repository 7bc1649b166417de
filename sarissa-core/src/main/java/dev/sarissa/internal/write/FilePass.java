package dev.sarissa.internal.write;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Expiry;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.write.Attachment.Need;
import dev.sarissa.internal.write.FileTask.Target;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Builds an attachment for the files that lack it, a group of fragments to each commit. What is left to do is read from
 * the entries themselves, so a pass that was stopped resumes, and it follows compactions to their new fragments.
 */
final class FilePass<R extends FileTask.Built> {
    private static final int GROUP_FRAGMENTS = 1000;

    /** A group grows with the workers, so that each has several files to do. */
    private static final int WORKERS_PER_GROUP = 16;

    private static final int GROUP_SCALE_MAX = 100;

    /** How often in a row a group is begun again after a cleanup. */
    private static final int SETBACKS_MAX = 3;

    private final Attachment<R> attachment;
    private final FileWorkers<R> workers;
    private final int groupScale;

    /** The last group's results. A file that serves many fragments serves near ones, and is so read only once. */
    private Map<Target, R> built = Map.of();

    private long nextFragmentId;

    FilePass(Attachment<R> attachment, FileWorkers<R> workers) {
        this.attachment = attachment;
        this.workers = workers;
        groupScale = Math.max(1, Math.min(GROUP_SCALE_MAX, workers.parallelism() / WORKERS_PER_GROUP));
    }

    /** Returns the last commit's version and the rows that all the commits served, or {@code before} if none was made. */
    Commit run(TableContext table, Commit before) {
        Commit result = before;
        int setbacks = 0;
        long epoch = 0;
        while (true) {
            RootContent latest = table.latest();
            attachment.review(latest);
            // If the pass has done fragments 0 to 999 and a restore brings back their old entries, it starts over.
            long firstFragmentId = latest.header().epoch() == epoch ? nextFragmentId : 0;
            nextFragmentId = firstFragmentId;
            epoch = latest.header().epoch();
            try {
                Optional<Change> change = next(latest);
                if (change.isEmpty()) {
                    return result;
                }
                Outcome outcome = table.committer().commit(change.get());
                result = new Commit(
                        outcome.version(), result.rows() + outcome.effect().rows());
                setbacks = 0;
            } catch (ConflictException | StorageException e) {
                // A cleanup may have deleted the files that the group was reading, or results not yet committed.
                if (++setbacks > SETBACKS_MAX
                        || !Expiry.since(latest.root().retention()).explains(e, table.log())) {
                    throw e;
                }
                nextFragmentId = firstFragmentId;
            }
        }
    }

    /** Does the work of the next group, if there is one, and returns the change that records it. */
    Optional<Change> next(Content content) {
        List<Need> needs = new ArrayList<>();
        Map<Target, FileTask> tasks = new LinkedHashMap<>();
        int fragments = 0;
        double weight = 0;
        Iterator<Entry<Fragment>> entries =
                content.fragmentsFrom(nextFragmentId).iterator();
        while (fragments < GROUP_FRAGMENTS * groupScale && weight < groupScale && entries.hasNext()) {
            Entry<Fragment> entry = entries.next();
            nextFragmentId = entry.key() + 1;
            List<Need> own = attachment.needs(content, entry.key(), entry.value());
            for (Need need : own) {
                weight += tasks.put(need.task().target(), need.task()) == null ? need.weight() : 0;
            }
            needs.addAll(own);
            fragments += own.isEmpty() ? 0 : 1;
        }
        if (needs.isEmpty()) {
            return Optional.empty();
        }
        built = build(tasks, content);
        return Optional.of(attachment.attach(content, needs, built));
    }

    private Map<Target, R> build(Map<Target, FileTask> tasks, Content content) {
        Map<Target, R> results = new HashMap<>();
        List<FileTask> left = new ArrayList<>();
        tasks.forEach((target, task) -> {
            R earlier = built.get(target);
            if (earlier != null && attachment.isUsable(earlier, content)) {
                results.put(target, earlier);
            } else {
                left.add(task);
            }
        });
        results.putAll(workers.execute(left, attachment.detail()));
        return results;
    }
}
