package dev.sarissa.internal.job;

import static dev.sarissa.internal.metadata.model.SharedRows.union;
import static dev.sarissa.internal.metadata.model.SharedRows.within;
import static dev.sarissa.internal.metadata.model.SharedRows.without;

import dev.sarissa.ConflictException;
import dev.sarissa.internal.computed.FragmentSearch;
import dev.sarissa.internal.job.FragmentWork.ChosenValues;
import dev.sarissa.internal.lineage.Lineage;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Decides, a fragment at a time, what a job has done, staged and pending in one state of the table. */
final class Resolver {
    private final Content content;
    private final JobState state;
    private final JobDefinition job;
    private final JobColumns columns;
    private final JobLineage lineage;
    private final JobRule rule;
    private final Map<Integer, Resolver> upstreams = new HashMap<>();

    /** Where the open job that one input comes from stands in a fragment. */
    record Upstream(FragmentWork work, int output, boolean recordsExclusions) {
        List<ChosenValues> choices() {
            return work.choices().get(output);
        }

        RoaringBitmap changing() {
            return work.changing(output);
        }

        /**
         * The rows that would keep a reader of the column waiting even once that job has finished.
         *
         * @param inTable those that do so now
         */
        RoaringBitmap blocking(Supplier<RoaringBitmap> inTable) {
            Needs needs = work.needs();
            RoaringBitmap rows = needs.states().isEmpty()
                    ? inTable.get().clone()
                    : RoaringBitmap.or(
                            needs.states().get(output).toCompute(),
                            needs.states().get(output).failed(),
                            work.failed());
            if (recordsExclusions) {
                rows.andNot(RoaringBitmap.andNot(
                        needs.excluded(), needs.states().get(output).failed()));
            }
            rows.andNot(work.pending());
            choices().forEach(choice -> rows.andNot(choice.placement().rows()));
            rows.or(needs.waiting());
            rows.and(work.scope());
            return rows;
        }
    }

    Resolver(Content content, JobState loaded) {
        this.content = content;
        state = loaded.in(content);
        job = state.job();
        columns = JobColumns.in(content, job);
        lineage = new JobLineage(content, state, columns);
        rule = new JobRule(content, job, columns);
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

    JobRule rule() {
        return rule;
    }

    boolean dependsOnValues() {
        return rule.dependsOnValues();
    }

    /** The fragments from an id on that can have undone rows. */
    FragmentSearch withWork(long firstId) {
        FragmentSearch search = rule.withWork(firstId);
        upstreams.values().forEach(upstream -> search.with(upstream.stagedFragments(() -> {})));
        return search;
    }

    /**
     * The live fragments that hold rows for which something is staged.
     *
     * @param onStranded runs if something is staged for a fragment that a restore or an overwrite has taken away
     */
    RoaringBitmap stagedFragments(Runnable onStranded) {
        return Lineage.descendants(content, state.staged().items().scan().map(Entry::key), onStranded);
    }

    /** Whether the outputs alone show that a fragment has no work, for this job or any other. That costs far less than to resolve it. */
    boolean isFresh(long fragmentId, Fragment fragment) {
        return rule.kind() == JobRule.Kind.FILL
                && upstreams.isEmpty()
                && rule.outputs().stream()
                        .allMatch(output -> output.states(fragmentId, fragment).isEmpty());
    }

    FragmentWork resolve(long fragmentId, Fragment fragment) {
        return resolve(fragmentId, fragment, null);
    }

    /** With a reading, it looks at the values about which it has no finding. */
    FragmentWork resolve(long fragmentId, Fragment fragment, Survey.@Nullable Reading reading) {
        JobLineage.FragmentProgress progress = lineage.of(fragmentId);
        Map<Integer, Upstream> upstream = upstreamWork(fragmentId, fragment);
        List<StagedValues> candidates = withValidUpstreamInputs(progress.staged(), upstream);
        RoaringBitmap scope =
                without(scope(fragment, progress, candidates), content.storage().load(fragment.deleted()));
        Needs needs = rule.needs(
                fragmentId,
                fragment,
                scope,
                progress.settled(),
                upstream,
                new KnownCells(job, progress.findings(), reading));
        List<List<ChosenValues>> choices = new ArrayList<>(job.outputCount());
        for (int output = 0; output < job.outputCount(); output++) {
            contestOverlooked(candidates, output, fragmentId, fragment, progress, needs);
            choices.add(choose(
                    candidates,
                    output,
                    scope,
                    progress.settled().get(output),
                    needs.wanted().get(output)));
        }
        FragmentWork work = new FragmentWork(scope, needs, choices, new ArrayList<>(0));
        chooseFailures(candidates, work);
        return work;
    }

    private RoaringBitmap scope(
            Fragment fragment, JobLineage.FragmentProgress progress, List<StagedValues> candidates) {
        if (state.coversEveryRow(content)) {
            return RoaringBitmap.bitmapOfRange(0, fragment.rows());
        }
        // After a restore the job covers every row, and tasks go out for them. A racing refresh may then pin a version
        // that lacks some. What was staged for those rows is still wanted, so they count as covered.
        RoaringBitmap scope = progress.scope();
        candidates.forEach(candidate -> scope.or(candidate.placement().rows()));
        return scope;
    }

    /**
     * A task that took an output for a new column has seen none of its values. It contests those that other jobs have
     * published there, even before a compaction, and any that a recompute would replace.
     */
    private void contestOverlooked(
            List<StagedValues> candidates,
            int output,
            long fragmentId,
            Fragment fragment,
            JobLineage.FragmentProgress progress,
            Needs needs) {
        int fieldId = columns.outputs().get(output);
        Predicate<StagedValues> overlooked =
                values -> values.readStamps().overlooked(job.inputCount() + output, fieldId);
        if (candidates.stream().anyMatch(overlooked)) {
            RoaringBitmap unseen = union(
                    rule.replaced(output, fragmentId, fragment, needs),
                    progress.rivals().getOrDefault(output, new RoaringBitmap()));
            candidates.replaceAll(values -> overlooked.test(values) ? values.contestedIn(output, unseen) : values);
        }
    }

    /**
     * Gives each wanted cell to the best candidate that has it. If a rival job published a cell after the task read it, the
     * cell is chosen even if it is not wanted, as contested, so that the caller says whose value stays.
     */
    private List<ChosenValues> choose(
            List<StagedValues> candidates,
            int output,
            RoaringBitmap scope,
            RoaringBitmap settled,
            RoaringBitmap wanted) {
        List<ChosenValues> choices = new ArrayList<>(candidates.size());
        RoaringBitmap taken = new RoaringBitmap();
        // Until the upstream job has made its column, not even the nulls of the rows that it leaves out are certain.
        boolean allAwait = columns.inputs().contains(JobDefinition.NEW);
        for (Iterator<StagedValues> rest = candidates.iterator(); rest.hasNext(); ) {
            StagedValues candidate = rest.next();
            if (candidate.attempt() instanceof StagedFile file) {
                RoaringBitmap contested =
                        without(without(within(candidate.rows(candidate.contested(), output), scope), settled), taken);
                Placement chosen = candidate.placement().without(taken).within(union(wanted, contested));
                if (rest.hasNext()) {
                    taken.or(candidate.placement().rows());
                }
                if (!chosen.isEmpty()) {
                    choices.add(new ChosenValues(
                            file,
                            chosen,
                            allAwait ? chosen.rows() : within(candidate.awaitingRows(), chosen.rows()),
                            contested,
                            candidate.rows(candidate.unchanged(), output),
                            candidate.rival()));
                }
            }
        }
        return choices;
    }

    private void chooseFailures(List<StagedValues> candidates, FragmentWork work) {
        RoaringBitmap open = null;
        for (StagedValues candidate : rule.outputs().isEmpty() ? List.<StagedValues>of() : candidates) {
            if (candidate.attempt() instanceof StagedFailure failure) {
                open = open == null ? work.toCompute() : open;
                RoaringBitmap rows = RoaringBitmap.and(candidate.placement().rows(), open);
                open.andNot(rows);
                if (!rows.isEmpty()) {
                    work.failures()
                            .add(new FragmentWork.ChosenFailure(
                                    failure.error(), rows, RoaringBitmap.and(candidate.awaitingRows(), rows)));
                }
            }
        }
    }

    /**
     * Orders the candidates, and takes out rows whose upstream input is neither published nor still staged. A fill also
     * loses the rows for which the upstream job has since staged another value than the one that it read.
     */
    private List<StagedValues> withValidUpstreamInputs(List<StagedValues> candidates, Map<Integer, Upstream> upstream) {
        candidates.sort(StagedValues.PREFERENCE);
        for (JobDefinition.UpstreamInput link :
                candidates.isEmpty() ? List.<JobDefinition.UpstreamInput>of() : job.upstreamInputs()) {
            Upstream source = upstream.get(link.input());
            Map<Long, RoaringBitmap> offered = new HashMap<>();
            for (ChosenValues choice : source == null ? List.<ChosenValues>of() : source.choices()) {
                offered.merge(choice.file().source(), choice.placement().rows(), (a, b) -> RoaringBitmap.or(a, b));
            }
            RoaringBitmap changing =
                    source != null && rule.kind() == JobRule.Kind.FILL ? source.changing() : new RoaringBitmap();
            candidates.replaceAll(candidate -> {
                RoaringBitmap awaited = candidate.rows(candidate.awaited(), link.input());
                RoaringBitmap stillOffered = offered.getOrDefault(
                        candidate.readStamps().upstreamFiles().get(link.input()), new RoaringBitmap());
                return candidate.at(candidate
                        .placement()
                        .without(RoaringBitmap.or(
                                RoaringBitmap.andNot(awaited, stillOffered), RoaringBitmap.andNot(changing, awaited))));
            });
        }
        return candidates;
    }

    /** By input, where the job stands that it comes from. An input whose job has ended is left out. */
    Map<Integer, Upstream> upstreamWork(long fragmentId, Fragment fragment) {
        Map<Integer, Upstream> work = new TreeMap<>();
        for (JobDefinition.UpstreamInput link : job.upstreamInputs()) {
            Resolver upstream = upstreams.get(link.input());
            if (upstream != null) {
                work.put(
                        link.input(),
                        new Upstream(
                                upstream.resolve(fragmentId, fragment),
                                link.output(),
                                upstream.rule.recordsExclusions()));
            }
        }
        return work;
    }

    List<Values> layers(int fieldId, long fragmentId, Fragment fragment) {
        return fieldId == JobDefinition.NEW ? List.of() : content.layers(fieldId, fragmentId, fragment);
    }
}
