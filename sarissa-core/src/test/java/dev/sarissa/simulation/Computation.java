package dev.sarissa.simulation;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;

/** The values that a worker computed for one row, and what it computed them from. */
final class Computation {
    final ModelJob job;
    final long key;
    final ModelTable read;

    /** For each input, the serial of the write that was read. */
    final long[] inputs;

    /** For each input, the other job's computation that it came from before that was published, or null. */
    final Computation[] upstreamValues;

    final long[] outputs;

    /** When its staging was acknowledged, as a serial. */
    long stagedAt = Long.MAX_VALUE;

    Computation(ModelJob job, long key, ModelTable read, long[] inputs, Computation[] upstreamValues, long[] outputs) {
        this.job = job;
        this.key = key;
        this.read = read;
        this.inputs = inputs;
        this.upstreamValues = upstreamValues;
        this.outputs = outputs;
    }

    private Cell input(ModelTable model, int input) {
        return model.cell(key, job.inputField(model, input));
    }

    /** Whether the table holds the very values that it was computed from. */
    boolean isFresh(ModelTable model) {
        return IntStream.range(0, inputs.length)
                .allMatch(i -> input(model, i).serial() == inputs[i]
                        || input(model, i).lastWriteBesides(job).serial() == inputs[i]);
    }

    boolean readsUpstream() {
        return Arrays.stream(upstreamValues).anyMatch(Objects::nonNull);
    }

    /** Whether it was staged by {@code time}, and nothing has happened since that could let the job give it up. */
    boolean isSafe(ModelTable model, long time) {
        return stagedAt < time
                && read.epoch == model.epoch
                && IntStream.range(0, inputs.length).allMatch(i -> inputHolds(model, i, time));
    }

    private boolean inputHolds(ModelTable model, int input, long time) {
        Cell write = input(model, input).lastWriteBesides(job);
        Computation offered = upstreamValues[input];
        if (offered == null) {
            return write.version() <= read.version;
        }
        if (write.serial() == inputs[input]) {
            return write.previous().lastWriteBesides(job).version() <= read.version;
        }
        return write.version() <= read.version
                && offered.job.isOpenAt(model.version)
                && offered.job.offered(key).size() == 1
                && offered.isSafe(model, time)
                && !offered.job.mayBeDone(model, key, job.inputs.get(input).output());
    }

    /** Whether another writer has published the cell since it was read. */
    boolean isContested(Cell cell) {
        return cell.any(
                write -> write.cause() == Cell.Cause.PUBLISH && write.job() != job && write.version() > read.version);
    }

    @Override
    public String toString() {
        return "%s of row %d from %s in v%d"
                .formatted(Arrays.toString(outputs), key, Arrays.toString(inputs), read.version);
    }
}
