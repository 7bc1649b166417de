package dev.sarissa.internal.job;

import static dev.sarissa.internal.metadata.model.SharedRows.union;
import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.OnConflict;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.computed.CellStates;
import dev.sarissa.internal.computed.StateWriter;
import dev.sarissa.internal.job.FragmentWork.ChosenValues;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowError;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.write.Patches;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.roaringbitmap.RoaringBitmap;

/** Writes one job's staged work into a draft, a fragment at a time: its values, and the states that follow from them. */
final class FragmentPublisher {
    private final Draft draft;
    private final Resolver resolver;
    private final JobDefinition job;
    private final StateWriter states;
    private final OnConflict onConflict;
    private final IntToLongFunction stampOfField;
    private final RoaringBitmap completed = new RoaringBitmap();

    FragmentPublisher(
            Draft draft, Resolver resolver, StateWriter states, OnConflict onConflict, IntToLongFunction stampOfField) {
        this.draft = draft;
        this.resolver = resolver;
        this.states = states;
        this.onConflict = onConflict;
        this.stampOfField = stampOfField;
        job = resolver.job();
    }

    /** The fragments in which it has written every cell of every output. */
    RoaringBitmap completed() {
        return completed;
    }

    Effect publish(long fragmentId) {
        Fragment fragment = requireNonNull(draft.fragment(fragmentId));
        FragmentWork work = resolver.resolve(fragmentId, fragment);
        List<OutputWrite> writes = new ArrayList<>(job.outputCount());
        Map<Integer, RoaringBitmap> written = new HashMap<>();
        Map<Integer, RoaringBitmap> changed = new HashMap<>();
        RoaringBitmap anyWritten = new RoaringBitmap();
        boolean allWhole = true;
        boolean awaits = false;
        for (int output = 0; output < job.outputCount(); output++) {
            OutputWrite write = new OutputWrite(work, output);
            writes.add(write);
            written.put(write.fieldId, write.written);
            changed.put(write.fieldId, write.changed);
            anyWritten = union(anyWritten, write.written);
            allWhole &= write.isWhole(fragment);
            awaits |= write.awaits;
        }
        states.inputsWritten(fragmentId, fragment, written, changed);
        writes.forEach(write -> write.apply(fragmentId, fragment));
        if (allWhole) {
            completed.add((int) fragmentId);
        }
        int rows = anyWritten.getCardinality();
        return new Effect(rows, rows == 0 ? 0 : 1, 0, awaits ? 1 : 0);
    }

    /** What the publish does to one output in one fragment. */
    private final class OutputWrite {
        private final FragmentWork work;
        private final int output;
        private final int fieldId;
        private final List<Patch> patches = new ArrayList<>(1);
        private final Map<RowError, RoaringBitmap> failures = new LinkedHashMap<>();

        /** The cells that the job is done with and does not write. A trace tells it so later. */
        private final RoaringBitmap passed = new RoaringBitmap();

        private RoaringBitmap written = new RoaringBitmap();
        private RoaringBitmap changed = new RoaringBitmap();
        private boolean awaits;

        OutputWrite(FragmentWork work, int output) {
            this.work = work;
            this.output = output;
            fieldId = resolver.columns().outputs().get(output);
            work.choices().get(output).forEach(this::add);
            work.failures().forEach(this::add);
            if (!work.needs().excluded().isEmpty() && !resolver.rule().recordsExclusions()) {
                passed.or(RoaringBitmap.andNot(work.needs().excluded(), work.staged()));
            }
            if (!passed.isEmpty()) {
                patches.add(0, Patch.keep(stampOfField.applyAsLong(fieldId), job.key(), draft.store(passed)));
            }
        }

        private void add(ChosenValues choice) {
            awaits |= !choice.awaiting().isEmpty();
            Placement ready = choice.placement().without(choice.awaiting());
            RoaringBitmap kept = settle(choice, ready);
            passed.or(kept);
            Placement placement = ready.without(kept);
            if (!placement.isEmpty()) {
                StagedFile file = choice.file();
                Values values =
                        placement.toValues(file.content().column(output), rows -> draft.store(rows, file.rows()));
                patches.add(Patch.publish(stampOfField.applyAsLong(fieldId), job.key(), values));
                written = union(written, placement.rows());
                changed = union(changed, placement.without(choice.unchanged()).rows());
            }
        }

        private void add(FragmentWork.ChosenFailure failure) {
            awaits |= !failure.awaiting().isEmpty();
            RoaringBitmap rows =
                    RoaringBitmap.and(failure.rows(), work.needs().undone().get(output));
            rows.andNot(failure.awaiting());
            failures.merge(recorded(failure.error()), rows, (a, b) -> RoaringBitmap.or(a, b));
            if (job.recompute() || job.fields().getRetriesFailed()) {
                passed.or(rows);
            }
        }

        /**
         * A job with several formulas cannot tell which has failed. The message may quote another formula's input, and would then outlive
         * an update or a purge of that value.
         */
        private RowError recorded(RowError error) {
            boolean readsAll = resolver.rule().outputs().isEmpty()
                    || job.fields().getOutputs(output).getFunction().getInputsCount()
                            == resolver.columns().inputs().size();
            return readsAll
                    ? error
                    : new RowError(
                            error.type(),
                            "One of several expressions of its job failed. Retry this column's failed cells alone to see which.");
        }

        /** The contested rows that keep the other job's values. */
        private RoaringBitmap settle(ChosenValues choice, Placement placement) {
            RoaringBitmap contested = RoaringBitmap.and(choice.contested(), placement.rows());
            if (contested.isEmpty()) {
                return contested;
            }
            Patch rival = choice.rival();
            return switch (onConflict) {
                case KEEP_EXISTING -> contested;
                case OVERWRITE -> new RoaringBitmap();
                case FAIL ->
                    throw new ConflictException(
                            "Cannot publish %s: %s has written '%s' in %d of the same rows of fragment %d%s. Nothing was changed. Publish again, saying whose values to keep."
                                    .formatted(
                                            job.title(),
                                            rival == null ? "another writer" : Patches.author(draft, rival),
                                            job.outputs().columns().get(output).name(),
                                            contested.getCardinality(),
                                            placement.fragmentId(),
                                            rival == null
                                                    ? ", before this job took over that column"
                                                    : ", unseen by the tasks of this job"));
            };
        }

        boolean isWhole(Fragment fragment) {
            return written.getCardinality() == fragment.liveRows();
        }

        void apply(long fragmentId, Fragment fragment) {
            Runnable addPatches = () -> {
                if (!patches.isEmpty()) {
                    Patches.add(draft, fieldId, fragmentId, fragment, patches);
                }
            };
            if (isWhole(fragment) && !resolver.rule().outputs().isEmpty()) {
                addPatches.run();
                draft.setMarks(fieldId, fragmentId, null);
            } else {
                states.edit(fieldId, fragmentId, fragment, addPatches, this::changeStates);
            }
        }

        private void changeStates(CellStates cells) {
            JobRule rule = resolver.rule();
            work.needs().known().examineNulls(fieldId, cells);
            if (rule.recordsExclusions()) {
                cells.exclude(RoaringBitmap.and(work.needs().excluded(), cells.wanting()));
            }
            failures.forEach(cells::fail);
            if (rule.kind() == JobRule.Kind.ONE_OFF) {
                cells.correct(written);
            } else if (rule.hasLost(output)) {
                cells.writtenByAnother(written);
            } else {
                cells.computed(written);
            }
        }
    }
}
