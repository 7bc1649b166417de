package dev.sarissa.internal.job;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Rewrite;
import dev.sarissa.internal.metadata.RewriteMap;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.write.PatchIndex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Gathers what a job has in a fragment, from the fragment and from all that it was compacted from since the job began.
 * This is carry: only bitmaps move, and staleness is checked at every hop.
 */
final class Lineage {
    private final Content content;
    private final TableStorage storage;
    private final JobState state;
    private final JobDefinition job;
    private final JobColumns columns;

    /**
     * A job's standing in one fragment, deleted rows included.
     *
     * @param scope the rows that descend from the pinned version
     * @param settled by output, the rows that the job has published, or that an update has written since it began
     */
    record FragmentProgress(RoaringBitmap scope, List<RoaringBitmap> settled, List<StagedValues> candidates) {}

    Lineage(Content content, JobState state, JobColumns columns) {
        this.content = content;
        this.state = state;
        this.columns = columns;
        storage = content.storage();
        job = state.job();
    }

    /** Sources have lower ids than their outputs, so going up by id meets each fragment after all of its sources. */
    FragmentProgress of(long fragmentId, int rows) {
        if (origin(fragmentId) == null) {
            return visit(fragmentId, rows, Map.of());
        }
        Map<Long, FragmentProgress> progressById = new HashMap<>();
        ancestors(fragmentId, rows).forEach((id, size) -> progressById.put(id, visit(id, size, progressById)));
        return requireNonNull(progressById.get(fragmentId));
    }

    private SortedMap<Long, Integer> ancestors(long fragmentId, int rows) {
        NavigableMap<Long, Integer> sizes = new TreeMap<>(Map.of(fragmentId, rows));
        for (Long id = fragmentId; id != null; id = sizes.lowerKey(id)) {
            Rewrite origin = origin(id);
            if (origin != null) {
                storage.rewriteMap(origin)
                        .sourcesOf((int) (id - origin.firstOutputId()))
                        .forEach(source -> sizes.put(source.fragmentId(), source.rows()));
            }
        }
        return sizes;
    }

    private @Nullable Rewrite origin(long fragmentId) {
        Rewrite origin = content.origin(fragmentId);
        return origin != null && origin.sequence() > job.start().rewrites() ? origin : null;
    }

    private FragmentProgress visit(long fragmentId, int rows, Map<Long, FragmentProgress> sources) {
        FragmentProgress progress = new FragmentProgress(
                new RoaringBitmap(),
                Stream.generate(RoaringBitmap::new).limit(job.outputCount()).toList(),
                new ArrayList<>());
        Rewrite origin = sources.isEmpty() ? null : origin(fragmentId);
        if (origin != null) {
            inherit(progress, fragmentId, origin, sources);
        }
        if (isPinned(fragmentId)) {
            progress.scope().add(0L, rows);
        }
        for (StagedFile file :
                Objects.requireNonNullElse(state.staged().files().get(fragmentId), List.<StagedFile>of())) {
            if (survivesRestore(fragmentId, file.readStamps())) {
                progress.candidates().add(StagedValues.of(fragmentId, file, storage));
            }
        }
        for (int output = 0; output < job.outputCount(); output++) {
            checkOutput(progress, fragmentId, output);
        }
        for (int input = 0; input < job.inputCount() && !progress.candidates().isEmpty(); input++) {
            checkInput(progress.candidates(), fragmentId, input);
        }
        return progress;
    }

    private boolean isPinned(long fragmentId) {
        return state.coversEveryRow(content) || requireNonNull(state.scope()).fragment(fragmentId) != null;
    }

    private void inherit(
            FragmentProgress progress, long fragmentId, Rewrite origin, Map<Long, FragmentProgress> sources) {
        RewriteMap map = storage.rewriteMap(origin);
        int index = (int) (fragmentId - origin.firstOutputId());
        for (RewriteMap.Source source : map.sourcesOf(index)) {
            FragmentProgress before = requireNonNull(sources.get(source.fragmentId()));
            progress.scope().or(map.forward(source.fragmentId(), before.scope(), index, storage));
            for (int output = 0; output < job.outputCount(); output++) {
                progress.settled()
                        .get(output)
                        .or(map.forward(source.fragmentId(), before.settled().get(output), index, storage));
            }
            for (StagedValues candidate : before.candidates()) {
                candidate.placement().forward(map, origin.firstOutputId(), storage).stream()
                        .filter(moved -> moved.fragmentId() == fragmentId)
                        .forEach(moved -> progress.candidates().add(candidate.at(moved)));
            }
        }
    }

    /** Stamps are never reused, so if the newest patch that a task read is still there, so are all before it. */
    private boolean survivesRestore(long fragmentId, ReadStamps readStamps) {
        return readStamps.epoch() == content.header().epoch()
                || IntStream.range(0, job.inputCount()).allMatch(input -> {
                    long seen = readStamps.stamps().get(input);
                    return seen == 0
                            || patches(columns.inputs().get(input), fragmentId).stream()
                                    .anyMatch(patch -> patch.stamp() == seen);
                });
    }

    private void checkOutput(FragmentProgress progress, long fragmentId, int output) {
        int fieldId = columns.outputs().get(output);
        List<Patch> rivals = new ArrayList<>();
        for (Patch patch : patches(fieldId, fragmentId)) {
            if (patch.job() == job.key()
                    || (patch.cause() == Patch.Cause.UPDATE
                            && patch.stamp() > job.start().columnVersion(fieldId))) {
                progress.settled().get(output).or(storage.load(patch.rows()));
            } else if (patch.cause() == Patch.Cause.PUBLISH) {
                rivals.add(patch);
            }
        }
        confront(
                progress.candidates(),
                rivals,
                (candidate, rival) -> rival.patch().stamp()
                                > candidate.file().readStamps().stamps().get(job.inputCount() + output)
                        ? candidate.afterRivalPublish(output, rival.patch(), rival.rows())
                        : candidate);
    }

    private void checkInput(List<StagedValues> candidates, long fragmentId, int input) {
        List<Patch> others = patches(columns.inputs().get(input), fragmentId).stream()
                .filter(patch -> patch.job() != job.key())
                .toList();
        confront(
                candidates,
                others,
                (candidate, other) -> changedSince(candidate.file().readStamps(), input, other.patch())
                        ? candidate.afterInputChange(input, other.patch(), other.rows())
                        : candidate);
    }

    /** Lets each candidate take in the patches that touch its rows, oldest first. */
    private void confront(
            List<StagedValues> candidates,
            List<Patch> patches,
            BiFunction<StagedValues, PatchIndex.Loaded, StagedValues> takeIn) {
        if (candidates.isEmpty() || patches.isEmpty()) {
            return;
        }
        PatchIndex index = new PatchIndex(patches.stream(), storage);
        candidates.replaceAll(candidate -> {
            StagedValues after = candidate;
            List<PatchIndex.Loaded> touching =
                    index.touching(candidate.placement().rows());
            touching.sort(Comparator.comparingLong(loaded -> loaded.patch().stamp()));
            for (PatchIndex.Loaded patch : touching) {
                after = takeIn.apply(after, patch);
            }
            return after;
        });
    }

    /** A restore can bring back a fold of writes that the task never saw, and whose traces cleanup has purged. */
    private boolean changedSince(ReadStamps readStamps, int input, Patch patch) {
        long seen = readStamps.stamps().get(input);
        return patch.changedCellsAfter(seen)
                || (patch.cause() == Patch.Cause.FOLD
                        && patch.stamp() > seen
                        && readStamps.epoch() != content.header().epoch());
    }

    List<Patch> patches(int fieldId, long fragmentId) {
        return fieldId > Column.ROW_ID.id() ? content.patches(fieldId, fragmentId) : List.of();
    }
}
