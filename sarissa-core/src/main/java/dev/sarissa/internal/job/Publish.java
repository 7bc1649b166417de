package dev.sarissa.internal.job;

import dev.sarissa.ConflictException;
import dev.sarissa.OnConflict;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.computed.Settler;
import dev.sarissa.internal.computed.StateWriter;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.write.SchemaChanges;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/**
 * Makes staged work visible: records the jobs' definitions, merges their values into the column manifests, and records
 * their progress. The {@link Effect#count count} of its effect is that of the fragments whose staged work it could not
 * publish yet.
 */
public final class Publish implements Change {
    /** A choice is stored as its position here. */
    private static final List<OnConflict> CHOICES =
            List.of(OnConflict.FAIL, OnConflict.OVERWRITE, OnConflict.KEEP_EXISTING);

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

    /** Reads what {@link #encode} has written. */
    public static Change read(Decoder in, TableStorage storage) {
        return new Publish(in.list(() -> JobState.read(in, storage)), in.oneOf(CHOICES));
    }

    @Override
    public Encoder encode(TableStorage storage) {
        Encoder out = new Encoder();
        return out.list(jobs, job -> job.write(out, storage)).number(CHOICES.indexOf(onConflict));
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
        if (job.defines() && JobColumns.in(draft, job).inputs().contains(JobDefinition.NEW)) {
            // A definition names its inputs by id, so not even the column can come before them.
            if (new Resolver(draft, state).stagedFragments(() -> {}).isEmpty()) {
                return Effect.NONE;
            }
            throw comesFirst(job);
        }
        enterColumns(draft, job);
        Map<Integer, Long> stamps = new HashMap<>();
        IntToLongFunction stampOfField = fieldId -> stamps.computeIfAbsent(fieldId, draft::newStamp);
        if (job.defines()) {
            define(draft, job, stampOfField);
        }
        Resolver resolver = new Resolver(draft, state);
        StateWriter states = new StateWriter(draft);
        FragmentPublisher publisher = new FragmentPublisher(draft, resolver, states, onConflict, stampOfField);
        Effect effect = Effect.NONE;
        AtomicLong stranded = new AtomicLong();
        for (int id : resolver.stagedFragments(stranded::incrementAndGet)) {
            effect = effect.plus(publisher.publish(Integer.toUnsignedLong(id)));
        }
        if (effect.rows() == 0 && leftWorkStaged(effect)) {
            throw comesFirst(job);
        }
        recordProgress(draft, state, resolver, states, publisher.completed());
        return effect.plus(new Effect(0, 0, 0, stranded.get()));
    }

    private static ConflictException comesFirst(JobDefinition job) {
        return new ConflictException(
                "Cannot publish %s: it was computed from staged values of job '%s'. Publish that job first, or both together."
                        .formatted(
                                job.title(),
                                job.upstreamInputs().stream()
                                        .map(JobDefinition.UpstreamInput::jobName)
                                        .distinct()
                                        .collect(Collectors.joining("' or '"))));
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

    /** If another function has taken an output meanwhile, the one whose values are kept keeps the column too. */
    private void define(Draft draft, JobDefinition job, IntToLongFunction stampOfField) {
        JobOutputs outputs = new JobOutputs(draft, job, JobColumns.in(draft, job));
        OptionalInt overtaken = outputs.overtaken();
        if (overtaken.isPresent() && onConflict == OnConflict.FAIL) {
            throw new ConflictException(
                    "Cannot publish %s: another job has published '%s' with another function since it began. Nothing was changed. Abort it, or publish again, saying whose values to keep."
                            .formatted(
                                    job.title(),
                                    job.outputs()
                                            .columns()
                                            .get(overtaken.getAsInt())
                                            .name()));
        }
        outputs.record(draft, onConflict == OnConflict.OVERWRITE, stampOfField);
    }

    /**
     * Finishes the job if no row is left that it can do. Compaction moves rows only to higher ids, so each search starts
     * where the last one stopped. But a cell that a fill has passed may be stale again, so its last search starts over. By
     * then the outputs are settled, and that costs only their marks.
     */
    private static void recordProgress(
            Draft draft, JobState state, Resolver resolver, StateWriter states, RoaringBitmap fresh) {
        JobRecord record = state.job().recordIn(draft);
        long scope = state.staged().pin().scope();
        long firstId = record.scopeVersion() == scope ? record.doneBelow() : 0;
        Optional<Long> undone = firstUndone(resolver, firstId, fresh);
        List<Settler> settlers = resolver.rule().outputs().stream()
                .map(output -> new Settler(draft, output, states))
                .toList();
        for (Settler settler : settlers) {
            settler.advance(undone.orElse(Long.MAX_VALUE), fresh);
        }
        if (undone.isEmpty() && firstId > 0 && resolver.rule().kind() == JobRule.Kind.FILL) {
            undone = firstUndone(resolver, 0, fresh);
        }
        if (undone.isEmpty()) {
            settlers.forEach(Settler::tidy);
            draft.drain();
            if (state.coversEveryRow(draft)) {
                draft.noteLastFragment();
            }
        }
        JobRecord.Status status = undone.isEmpty() ? JobRecord.Status.FINISHED : JobRecord.Status.OPEN;
        draft.setJob(
                state.job().key(), record.withScope(scope, undone.orElse(0L)).withStatus(status));
    }

    /** Passes over the fresh fragments, and adds those that it finds to be so, which the settlers then need not look at. */
    private static Optional<Long> firstUndone(Resolver resolver, long firstId, RoaringBitmap fresh) {
        Iterator<Entry<Fragment>> fragments =
                resolver.withWork(firstId).fragments().iterator();
        while (fragments.hasNext()) {
            Entry<Fragment> next = fragments.next();
            if (fresh.contains((int) next.key()) || resolver.isFresh(next.key(), next.value())) {
                fresh.add((int) next.key());
            } else if (!resolver.resolve(next.key(), next.value()).undone().isEmpty()) {
                return Optional.of(next.key());
            }
        }
        return Optional.empty();
    }
}
