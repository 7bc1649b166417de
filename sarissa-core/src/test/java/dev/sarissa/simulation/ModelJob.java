package dev.sarissa.simulation;

import dev.sarissa.Job;
import dev.sarissa.simulation.Cell.Cause;
import dev.sarissa.simulation.ModelTable.Col;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A job in the model. A result whose staging was never acknowledged may or may not count, so its questions come in
 * pairs: what surely holds, and what may.
 */
final class ModelJob {
    /** The field id of a column that the table does not have. */
    static final int ABSENT = -1;

    final Spec spec;
    final ModelTable begun;
    final List<Input> inputs = new ArrayList<>();

    /** A handle in the oracle's session. */
    final Job observed;

    /** The version in which it ended. */
    long endedIn = Long.MAX_VALUE;

    boolean aborted;

    /** Whether its beginning was acknowledged. Until then a cleanup that did not see it may end it. */
    boolean acknowledged;

    /** Whether cleanup may have passed its first version before it could pin that. */
    boolean pinnedLate;

    /** Later updates surely came after it began. Cleanup may have purged the traces of those that raced a late pin. */
    long surelyBegunIn;

    private final List<Col> outputs = new ArrayList<>();
    private final Map<Long, List<Computation>> offered = new HashMap<>();

    /** A job as it is asked for. It also reads the key, and its description is unique. */
    record Spec(
            String name,
            String description,
            boolean recompute,
            List<String> inputs,
            List<String> outputs,
            ModelJob upstream) {}

    /** A column of the table, or else an output of the upstream job. */
    record Input(int fieldId, ModelJob upstream, int output) {}

    ModelJob(Spec spec, ModelTable begun, Job observed) {
        this.spec = spec;
        this.begun = begun;
        this.observed = observed;
        for (String name : spec.outputs()) {
            outputs.add(Objects.requireNonNullElse(begun.column(name), new Col(ABSENT, name, name)));
        }
        ModelJob upstream = spec.upstream();
        for (String name : spec.inputs()) {
            int offered = upstream != null && upstream.isOpenAt(begun.version)
                    ? upstream.spec.outputs().indexOf(name)
                    : -1;
            inputs.add(
                    offered >= 0
                            ? new Input(ABSENT, upstream, offered)
                            : new Input(begun.column(name).id(), null, -1));
        }
    }

    boolean isOpenAt(long version) {
        return version < endedIn;
    }

    int outputCount() {
        return outputs.size();
    }

    /** Whether it may write the column that was made under this name. */
    boolean writes(String firstName) {
        return outputs.stream().anyMatch(column -> column.firstName().equals(firstName));
    }

    boolean overlaps(ModelJob other) {
        return outputs.stream().anyMatch(column -> other.writes(column.firstName()));
    }

    Optional<ModelJob> upstream() {
        return inputs.stream().map(Input::upstream).filter(Objects::nonNull).findFirst();
    }

    /** How many jobs lie upstream. */
    int depth() {
        return upstream().map(upstream -> upstream.depth() + 1).orElse(0);
    }

    /** A new column has an id from the job's first publish, until a restore takes it away. */
    int outputField(ModelTable model, int output) {
        ModelTable.Entered entered = model.entered.get(this);
        if (outputs.get(output).id() != ABSENT || entered == null) {
            return outputs.get(output).id();
        }
        int id = entered.fieldIds().get(output);
        return model.has(id) || entered.epoch() == model.epoch ? id : ABSENT;
    }

    int inputField(ModelTable model, int index) {
        Input input = inputs.get(index);
        return input.upstream() == null ? input.fieldId() : input.upstream().outputField(model, input.output());
    }

    /** Whether it cannot go on, since a column that it needs is gone or will never come. */
    boolean isBroken(ModelTable model) {
        for (int i = 0; i < inputs.size(); i++) {
            int id = inputField(model, i);
            ModelJob upstream = inputs.get(i).upstream();
            boolean upstreamIsOpen = upstream != null && upstream.isOpenAt(model.version);
            if ((id == ABSENT ? !upstreamIsOpen : !model.has(id)) || (upstreamIsOpen && upstream.isBroken(model))) {
                return true;
            }
        }
        return IntStream.range(0, outputs.size())
                .map(i -> outputField(model, i))
                .anyMatch(id -> id != ABSENT && !model.has(id));
    }

    boolean nameIsTaken(ModelTable model) {
        return IntStream.range(0, outputs.size())
                .anyMatch(i -> outputField(model, i) == ABSENT
                        && model.column(outputs.get(i).name()) != null);
    }

    void offer(Computation computation) {
        offered.computeIfAbsent(computation.key, key -> new ArrayList<>()).add(computation);
    }

    /** The results for a row that anyone has tried to stage. */
    List<Computation> offered(long key) {
        return offered.getOrDefault(key, List.of());
    }

    Computation offered(long key, int output, Long value) {
        return offered(key).stream()
                .filter(computation -> value != null && computation.outputs[output] == value)
                .findFirst()
                .orElse(null);
    }

    /** The job has published or kept the cell, or someone has updated it since the job began. */
    boolean isSettled(ModelTable model, Cell cell) {
        return cell.any(write -> write.job() == this && write.cause() != Cause.MAYBE_KEEP)
                || cell.had(Cause.UPDATE, Math.max(surelyBegunIn, model.epoch));
    }

    /** A restore can bring back updates that are neither before nor after the job's beginning. */
    boolean mayBeSettled(ModelTable model, Cell cell) {
        return cell.any(write -> write.job() == this)
                || cell.had(Cause.UPDATE, model.epoch == begun.epoch ? begun.version : 0);
    }

    boolean isDone(ModelTable model, long key) {
        return IntStream.range(0, outputs.size())
                .mapToObj(output -> model.cell(key, outputField(model, output)))
                .allMatch(cell -> isSettled(model, cell) || isFilled(cell));
    }

    boolean mayBeDone(ModelTable model, long key) {
        return IntStream.range(0, outputs.size()).allMatch(output -> mayBeDone(model, key, output));
    }

    boolean mayBeDone(ModelTable model, long key, int output) {
        Cell cell = model.cell(key, outputField(model, output));
        return mayBeSettled(model, cell) || isFilled(cell);
    }

    /** Whether this is a fill, which leaves the cell alone as it has been written. */
    boolean isFilled(Cell cell) {
        return !spec.recompute() && cell.serial() != 0;
    }

    @Override
    public String toString() {
        return spec.description();
    }
}
