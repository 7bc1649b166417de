package dev.sarissa.internal.job;

import dev.sarissa.ConflictException;
import dev.sarissa.internal.job.FragmentWork.ChosenValues;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.lineage.Lineage;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Decides, a fragment at a time, what a job has done, staged and pending in one state of the table. */
final class Resolver {
    private final Content content;
    private final JobState state;
    private final JobDefinition job;
    private final JobColumns columns;
    private final JobLineage lineage;
    private final Map<Integer, Resolver> upstreams = new HashMap<>();

    Resolver(Content content, JobState loaded) {
        this.content = content;
        state = loaded.in(content);
        job = state.job();
        columns = JobColumns.in(content, job);
        lineage = new JobLineage(content, state, columns);
        for (JobDefinition.UpstreamInput link : job.upstreamInputs()) {
            JobState upstream = state.upstreams().get(link.jobKey());
            if (upstream != null && JobRecord.isOpen(content.job(link.jobKey()))) {
                upstreams.put(link.input(), new Resolver(content, upstream));
            } else if (columns.inputs().get(link.input()) == JobDefinition.NEW) {
                throw new ConflictException(
                        "Job '%s' reads '%s' from job '%s', which has ended without it. Abort job '%s'."
                                .formatted(
                                        job.name(),
                                        job.inputs().columns().get(link.input()).name(),
                                        link.jobName(),
                                        job.name()));
            }
        }
    }

    JobDefinition job() {
        return job;
    }

    JobColumns columns() {
        return columns;
    }

    /**
     * The live fragments that hold rows for which something is staged.
     *
     * @param onStranded runs if something is staged for a fragment that a restore or an overwrite has taken away
     */
    RoaringBitmap stagedFragments(Runnable onStranded) {
        return Lineage.descendants(content, state.staged().files().scan().map(Entry::key), onStranded);
    }

    FragmentWork resolve(long fragmentId, Fragment fragment) {
        JobLineage.FragmentProgress progress = lineage.of(fragmentId);
        RoaringBitmap deleted = content.storage().load(fragment.deleted());
        List<StagedValues> candidates = withValidUpstreamInputs(progress.staged(), fragmentId, fragment);
        RoaringBitmap scope =
                state.coversEveryRow(content) ? RoaringBitmap.bitmapOfRange(0, fragment.rows()) : progress.scope();
        // After a restore the job covers every row, and tasks go out for them. A racing refresh may then pin a version
        // that lacks some. What was staged for those rows is still wanted, so they count as covered.
        candidates.forEach(candidate -> scope.or(candidate.placement().rows()));
        scope.andNot(deleted);
        RoaringBitmap undone = new RoaringBitmap();
        List<List<ChosenValues>> choices = new ArrayList<>(job.outputCount());
        for (int output = 0; output < job.outputCount(); output++) {
            RoaringBitmap open = RoaringBitmap.andNot(scope, progress.settled().get(output));
            RoaringBitmap needed = open.clone();
            if (!job.recompute()) {
                layers(columns.outputs().get(output), fragmentId, fragment)
                        .forEach(layer -> needed.andNot(content.storage().load(layer.rows())));
            }
            undone.or(needed);
            choices.add(choose(candidates, output, open, needed));
        }
        return new FragmentWork(scope, undone, choices);
    }

    /**
     * Gives each open row to the best candidate that has it. A fill needs no cell that is written. But if a rival job
     * published the cell after the task read it, it is chosen as contested, so that the caller says whose value stays.
     */
    private static List<ChosenValues> choose(
            List<StagedValues> candidates, int output, RoaringBitmap open, RoaringBitmap needed) {
        List<ChosenValues> choices = new ArrayList<>(candidates.size());
        for (StagedValues candidate : candidates) {
            RoaringBitmap rows = RoaringBitmap.and(candidate.placement().rows(), open);
            open.andNot(rows);
            RoaringBitmap contested = RoaringBitmap.and(candidate.contestedRows(output), rows);
            rows.and(needed);
            rows.or(contested);
            if (!rows.isEmpty()) {
                RoaringBitmap waiting = new RoaringBitmap();
                candidate
                        .awaited()
                        .values()
                        .forEach(fileRows -> waiting.or(candidate.placement().rowsOf(fileRows)));
                waiting.and(rows);
                choices.add(new ChosenValues(
                        candidate.file(), candidate.placement().within(rows), waiting, contested, candidate.rival()));
            }
        }
        return choices;
    }

    /** Orders the candidates, and takes out rows whose upstream input is neither published nor still staged. */
    private List<StagedValues> withValidUpstreamInputs(
            List<StagedValues> candidates, long fragmentId, Fragment fragment) {
        candidates.sort(StagedValues.PREFERENCE);
        for (JobDefinition.UpstreamInput link :
                candidates.isEmpty() ? List.<JobDefinition.UpstreamInput>of() : job.upstreamInputs()) {
            Map<Long, RoaringBitmap> offered = new HashMap<>();
            upstreamWork(link, fragmentId, fragment)
                    .ifPresent(work -> work.choices()
                            .get(link.output())
                            .forEach(choice -> offered.merge(
                                    choice.file().source(),
                                    choice.placement().rows(),
                                    (a, b) -> RoaringBitmap.or(a, b))));
            candidates.replaceAll(candidate -> {
                RoaringBitmap awaited = candidate.awaited().get(link.input());
                if (awaited == null) {
                    return candidate;
                }
                RoaringBitmap broken = candidate.placement().rowsOf(awaited);
                broken.andNot(offered.getOrDefault(
                        candidate.file().readStamps().upstreamFiles().get(link.input()), new RoaringBitmap()));
                return candidate.at(candidate.placement().without(broken));
            });
        }
        return candidates;
    }

    /** Where the upstream job of an input stands, unless it has ended. */
    Optional<FragmentWork> upstreamWork(JobDefinition.UpstreamInput link, long fragmentId, Fragment fragment) {
        return Optional.ofNullable(upstreams.get(link.input())).map(upstream -> upstream.resolve(fragmentId, fragment));
    }

    List<Values> layers(int fieldId, long fragmentId, Fragment fragment) {
        return fieldId == JobDefinition.NEW ? List.of() : content.layers(fieldId, fragmentId, fragment);
    }

    /** The newest stamp in a fragment of each input column, and then of each output column. */
    List<Long> stamps(long fragmentId) {
        return Stream.concat(columns.inputs().stream(), columns.outputs().stream())
                .map(fieldId -> new CellHistory(content, fieldId, fragmentId).newestStamp())
                .toList();
    }
}
