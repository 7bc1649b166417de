package dev.sarissa.internal.job;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.lineage.Cargo;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.lineage.CellWrite;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.lineage.Lineage;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import org.roaringbitmap.RoaringBitmap;

/**
 * Gathers what a job has in a fragment, from the fragment and from all that it was compacted from since the job began.
 * At every stop it takes out the staged rows whose inputs have changed, and notes who has written the outputs.
 */
final class JobLineage {
    private final Content content;
    private final JobState state;
    private final JobDefinition job;
    private final JobColumns columns;

    /**
     * What a job has in one fragment, deleted rows included.
     *
     * @param scope the rows that descend from the pinned version. It stays empty for a job that covers every row
     * @param settled by output, the rows that the job has published, or that an update has written since it began
     * @param rivals by output, if that began as a new column, the rows that other jobs have published in it
     */
    record FragmentProgress(
            RoaringBitmap scope,
            List<RoaringBitmap> settled,
            Map<Integer, RoaringBitmap> rivals,
            List<StagedValues> staged,
            List<Finding.Found> findings)
            implements Cargo<FragmentProgress> {
        private static FragmentProgress of(RoaringBitmap scope) {
            return new FragmentProgress(
                    scope, new ArrayList<>(1), new HashMap<>(), new ArrayList<>(1), new ArrayList<>(0));
        }

        @Override
        public FragmentProgress forward(Hop hop) {
            FragmentProgress moved = of(hop.forward(scope));
            settled.forEach(rows -> moved.settled.add(hop.forward(rows)));
            rivals.forEach((output, rows) -> moved.addRivals(output, hop.forward(rows)));
            for (StagedValues values : staged) {
                Optional.ofNullable(values.forward(hop)).ifPresent(moved.staged::add);
            }
            findings.forEach(found -> Optional.ofNullable(found.forward(hop)).ifPresent(moved.findings::add));
            return moved;
        }

        private void add(FragmentProgress other) {
            scope.or(other.scope);
            for (int output = 0; output < settled.size(); output++) {
                settled.get(output).or(other.settled.get(output));
            }
            other.rivals.forEach(this::addRivals);
            staged.addAll(other.staged);
            findings.addAll(other.findings);
        }

        private void addRivals(int output, RoaringBitmap rows) {
            rivals.computeIfAbsent(output, any -> new RoaringBitmap()).or(rows);
        }
    }

    JobLineage(Content content, JobState state, JobColumns columns) {
        this.content = content;
        this.state = state;
        this.columns = columns;
        job = state.job();
    }

    FragmentProgress of(long fragmentId) {
        return Lineage.gather(content, fragmentId, job.start().rewrites(), this::visit);
    }

    private FragmentProgress visit(long fragmentId, List<FragmentProgress> inherited) {
        FragmentProgress progress = FragmentProgress.of(new RoaringBitmap());
        for (int output = 0; output < job.outputCount(); output++) {
            progress.settled().add(new RoaringBitmap());
        }
        inherited.forEach(progress::add);
        Fragment pinned = state.coversEveryRow(content)
                ? null
                : requireNonNull(state.scope()).fragment(fragmentId);
        if (pinned != null) {
            progress.scope().add(0L, pinned.rows());
        }
        for (StagedItem item :
                Objects.requireNonNullElse(state.staged().items().get(fragmentId), List.<StagedItem>of())) {
            if (item instanceof Attempt attempt && !hasLostInputs(fragmentId, attempt.readStamps())) {
                progress.staged().add(StagedValues.of(fragmentId, attempt, content));
            } else if (item instanceof Finding finding
                    && finding.epoch() == content.header().epoch()) {
                progress.findings()
                        .add(new Finding.Found(finding, content.storage().load(finding.rows())));
            }
        }
        progress.findings().replaceAll(found -> found.in(content, fragmentId));
        for (int output = 0; output < job.outputCount(); output++) {
            checkOutput(progress, fragmentId, output);
        }
        for (int input = 0; input < job.inputCount() && !progress.staged().isEmpty(); input++) {
            checkInput(progress.staged(), fragmentId, input);
        }
        return progress;
    }

    private boolean hasLostInputs(long fragmentId, ReadStamps read) {
        boolean isRestored = read.epoch() != content.header().epoch();
        for (int input = 0; input < job.inputCount(); input++) {
            int fieldId = columns.inputs().get(input);
            if (read.overlooked(input, fieldId)
                    || (isRestored && new CellHistory(content, fieldId, fragmentId).hasLost(read.seen(input)))) {
                return true;
            }
        }
        return false;
    }

    private void checkOutput(FragmentProgress progress, long fragmentId, int output) {
        int fieldId = columns.outputs().get(output);
        CellHistory history = new CellHistory(content, fieldId, fragmentId);
        boolean wasNew = job.outputs().columns().get(output).id() == JobDefinition.NEW;
        for (Patch patch : history.patches()) {
            if (patch.job() == job.key()
                    || (patch.cause().isCorrection()
                            && history.isChange(patch, job.start().seen(fieldId)))) {
                progress.settled().get(output).or(content.storage().load(patch.rows()));
            } else if (wasNew && patch.cause() == Patch.Cause.PUBLISH) {
                progress.addRivals(output, content.storage().load(patch.rows()));
            }
        }
        confront(
                progress.staged(),
                history,
                job.inputCount() + output,
                (values, change) -> values.afterOutputChange(
                        output, change, change.patch().cause() == Patch.Cause.PUBLISH && !isOwn(change)));
    }

    private void checkInput(List<StagedValues> staged, long fragmentId, int input) {
        CellHistory history = new CellHistory(content, columns.inputs().get(input), fragmentId);
        confront(
                staged,
                history,
                input,
                (values, change) -> isOwn(change) ? values : values.afterInputChange(input, change));
    }

    private boolean isOwn(CellWrite change) {
        return change.patch().job() == job.key();
    }

    /**
     * Shows each attempt what has been written in its rows since its task read them.
     *
     * @param column the place of the history's column in {@link ReadStamps#stamps}
     */
    private void confront(
            List<StagedValues> staged,
            CellHistory history,
            int column,
            BiFunction<StagedValues, CellWrite, StagedValues> takeIn) {
        staged.replaceAll(values -> {
            StagedValues after = values;
            for (CellWrite change : history.changesSince(
                    values.readStamps().seen(column), values.placement().rows())) {
                after = takeIn.apply(after, change);
            }
            return after;
        });
    }
}
