package dev.sarissa.internal.job;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.OnConflict;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.job.FragmentWork.ChosenValues;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.write.Patches;
import dev.sarissa.internal.write.SchemaChanges;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/**
 * Makes staged work visible: merges it into the column manifests, and records the jobs' progress. The {@link Effect#count
 * count} of its effect is that of the fragments whose staged work it could not publish yet.
 */
final class Publish implements Change {
    private final List<JobState> jobs;
    private final OnConflict onConflict;

    Publish(List<JobState> jobs, OnConflict onConflict) {
        this.jobs = JobState.upstreamFirst(jobs);
        this.onConflict = onConflict;
    }

    @Override
    public Operation operation() {
        return Operation.PUBLISH;
    }

    @Override
    public String detail() {
        return jobs.stream().map(JobState::job).map(JobDefinition::name).collect(Collectors.joining(", "));
    }

    /** Whether the receipts are still needed. Otherwise all that they hold is now published or stale. */
    static boolean leftWorkStaged(Effect effect) {
        return effect.count() > 0;
    }

    @Override
    public Effect applyTo(Draft draft) {
        Effect effect = Effect.NONE;
        for (JobState state : jobs) {
            if (!state.job().hasFinishedIn(draft)) {
                effect = effect.plus(publish(draft, state.in(draft)));
            }
        }
        return effect;
    }

    private Effect publish(Draft draft, JobState state) {
        JobDefinition job = state.job();
        enterColumns(draft, job);
        Resolver resolver = new Resolver(draft, state);
        Map<Integer, Long> stamps = new HashMap<>();
        RoaringBitmap completed = new RoaringBitmap();
        Effect effect = Effect.NONE;
        AtomicLong stranded = new AtomicLong();
        for (int id : resolver.stagedFragments(stranded::incrementAndGet)) {
            effect = effect.plus(publishFragment(draft, resolver, stamps, Integer.toUnsignedLong(id), completed));
        }
        if (effect.rows() == 0 && leftWorkStaged(effect)) {
            throw new ConflictException(
                    "Cannot publish %s: it was computed from staged values of job '%s'. Publish that job first, or both together."
                            .formatted(
                                    job.title(),
                                    job.upstreamInputs().stream()
                                            .map(JobDefinition.UpstreamInput::jobName)
                                            .distinct()
                                            .collect(Collectors.joining("' or '"))));
        }
        recordProgress(draft, state, resolver, completed);
        return effect.plus(new Effect(0, 0, 0, stranded.get()));
    }

    /** Adds the job's new columns to the schema, and records the ids of all its outputs. */
    private void enterColumns(Draft draft, JobDefinition job) {
        List<Integer> fieldIds = new ArrayList<>(JobColumns.in(draft, job).outputs());
        for (int output = 0; output < fieldIds.size(); output++) {
            if (fieldIds.get(output) == JobDefinition.NEW) {
                fieldIds.set(
                        output,
                        enterColumn(
                                draft, job, job.outputs().columns().get(output).field()));
            }
        }
        JobRecord before = job.recordIn(draft);
        if (before.epoch() != draft.header().epoch() || before.fieldIds().isEmpty()) {
            draft.setJob(job.key(), before.withColumns(fieldIds, draft.header().epoch()));
        }
    }

    private int enterColumn(Draft draft, JobDefinition job, Field field) {
        Column taken = draft.schema().find(field.getName());
        if (taken == null) {
            return SchemaChanges.add(draft, field);
        }
        if (onConflict == OnConflict.FAIL
                || !taken.field().isNullable()
                || !ColumnTypes.sameType(taken.field(), field)) {
            throw new ConflictException(
                    "Cannot publish %s: another change has made a column '%s' since it began. Rename or drop that column, or, if the types agree, say whose values to keep."
                            .formatted(job.title(), field.getName()));
        }
        return taken.checkAssignable(draft.header().config().clusterFields()).id();
    }

    /** Adds the fragment to {@code completed} if this plainly leaves the job nothing to do in it. */
    private Effect publishFragment(
            Draft draft, Resolver resolver, Map<Integer, Long> stamps, long fragmentId, RoaringBitmap completed) {
        JobDefinition job = resolver.job();
        Fragment fragment = requireNonNull(draft.fragment(fragmentId));
        FragmentWork work = resolver.resolve(fragmentId, fragment);
        RoaringBitmap published = new RoaringBitmap();
        boolean whole = true;
        boolean waits = false;
        for (int output = 0; output < job.outputCount(); output++) {
            int fieldId = resolver.columns().outputs().get(output);
            LongSupplier stamp = () -> stamps.computeIfAbsent(fieldId, draft::newStamp);
            List<Patch> patches = new ArrayList<>(1);
            for (ChosenValues choice : work.choices().get(output)) {
                waits |= !choice.waiting().isEmpty();
                Placement placement = choice.placement().without(choice.waiting());
                RoaringBitmap kept = settle(draft, job, output, choice, placement);
                if (!kept.isEmpty()) {
                    patches.add(Patch.keep(stamp.getAsLong(), job.key(), draft.store(kept)));
                    placement = placement.without(kept);
                }
                if (!placement.isEmpty()) {
                    patches.add(Patch.publish(
                            stamp.getAsLong(), job.key(), values(draft, choice.file(), output, placement)));
                    published.or(placement.rows());
                }
            }
            if (!patches.isEmpty()) {
                Patches.add(draft, fieldId, fragmentId, fragment, patches);
            }
            // An output's patches share no row, and have no deleted one.
            whole &= patches.stream().mapToInt(patch -> patch.rows().count()).sum() == fragment.liveRows();
        }
        if (whole) {
            completed.add((int) fragmentId);
        }
        return new Effect(published.getCardinality(), published.isEmpty() ? 0 : 1, 0, waits ? 1 : 0);
    }

    private static Values values(Draft draft, StagedFile file, int output, Placement placement) {
        return placement.toValues(file.content().column(output), rows -> draft.store(rows, file.rows()));
    }

    /** The contested rows that keep the other job's values. */
    private RoaringBitmap settle(Draft draft, JobDefinition job, int output, ChosenValues choice, Placement placement) {
        RoaringBitmap contested = RoaringBitmap.and(choice.contested(), placement.rows());
        if (contested.isEmpty()) {
            return contested;
        }
        return switch (onConflict) {
            case KEEP_EXISTING -> contested;
            case OVERWRITE -> new RoaringBitmap();
            case FAIL ->
                throw new ConflictException(
                        "Cannot publish %s: %s has written '%s' in %d of the same rows of fragment %d since they were read. Nothing was changed. Publish again, saying whose values to keep."
                                .formatted(
                                        job.title(),
                                        Patches.author(draft, requireNonNull(choice.rival())),
                                        job.outputs().columns().get(output).name(),
                                        contested.getCardinality(),
                                        placement.fragmentId()));
        };
    }

    /**
     * Finishes the job if no row is left to do. Done rows stay done, and compaction moves rows only to higher ids, so
     * each search starts where the last one stopped.
     */
    private static void recordProgress(Draft draft, JobState state, Resolver resolver, RoaringBitmap completed) {
        JobRecord record = state.job().recordIn(draft);
        long scope = state.staged().pin().scope();
        Optional<Long> undone = draft.fragmentsFrom(record.scopeVersion() == scope ? record.doneBelow() : 0)
                .filter(entry -> !completed.contains((int) entry.key()))
                .filter(entry ->
                        !resolver.resolve(entry.key(), entry.value()).undone().isEmpty())
                .map(Entry::key)
                .findFirst();
        if (undone.isEmpty() && state.coversEveryRow(draft)) {
            draft.noteLastFragment();
        }
        JobRecord.Status status = undone.isEmpty() ? JobRecord.Status.FINISHED : JobRecord.Status.OPEN;
        draft.setJob(
                state.job().key(), record.withScope(scope, undone.orElse(0L)).withStatus(status));
    }
}
