package dev.sarissa.simulation;

import java.util.function.Predicate;

/**
 * One cell of the model, with every write that led to it. Each write has a serial that no other has, and that serial is
 * the value written, so a value in the wrong place cannot pass for a right one.
 *
 * @param serial negative for a written null, and 0 if the cell was never written
 * @param job the job that published or kept it, if any did
 */
record Cell(Cause cause, long serial, long version, ModelJob job, Cell previous) {
    static final Cell UNWRITTEN = new Cell(Cause.BIRTH, 0, 0, null, null);

    enum Cause {
        BIRTH,
        UPDATE,
        PUBLISH,
        /** A job left a rival's value in place, and counts the cell as done. */
        KEEP,
        /** It did so if it saw a result whose staging was not acknowledged in time, which no reader can tell. */
        MAYBE_KEEP
    }

    static Long value(long serial) {
        return serial > 0 ? serial : null;
    }

    Long value() {
        return value(serial);
    }

    Cell then(Cause next, long nextSerial, long nextVersion, ModelJob writer) {
        return new Cell(next, nextSerial, nextVersion, writer, this);
    }

    boolean any(Predicate<Cell> test) {
        return test.test(this) || (previous != null && previous.any(test));
    }

    boolean had(Cause wanted, long afterVersion) {
        return any(write -> write.cause == wanted && write.version > afterVersion);
    }

    /** The last write that gave the cell a value, leaving out a job's own, which never make it stale. */
    Cell lastWriteBesides(ModelJob reader) {
        boolean skipped = cause == Cause.KEEP || cause == Cause.MAYBE_KEEP || (job != null && job == reader);
        return skipped ? previous.lastWriteBesides(reader) : this;
    }

    @Override
    public String toString() {
        return "%s %d in v%d%s%s"
                .formatted(
                        cause,
                        serial,
                        version,
                        job == null ? "" : " by " + job,
                        previous == null ? "" : " over " + previous);
    }
}
