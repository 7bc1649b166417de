package dev.sarissa.internal.metadata.model;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A write to some rows of one column of a fragment. Once its values are superseded or folded it stays as a trace,
 * with no values, so that conflict checks and jobs can still tell who wrote which rows and when.
 *
 * @param stamp the column's version after the write
 * @param job the key of the job that wrote it, or {@link #NO_JOB}
 * @param source the {@link #sourceOf} of the file that it was published from, or 0
 * @param values null in a trace
 */
public record Patch(
        Cause cause,
        long stamp,
        long job,
        long source,
        RowSet rows,
        @Nullable Values values) {
    public static final long NO_JOB = 0;

    /** Why a patch was written. The order is part of the stored format. */
    public enum Cause {
        UPDATE,
        PUBLISH,
        /** Compaction stored the same values anew. */
        FOLD,
        /** A job chose to keep another job's values. It is always a trace. */
        KEEP,
        /** A restore made the cells unwritten again, and took them out of the layers below. It is always a trace. */
        CLEAR;

        /** Whether a user chose the cells' values, so that a job which read them earlier leaves them alone. */
        public boolean isCorrection() {
            return this == UPDATE || this == CLEAR;
        }
    }

    public static Patch update(long stamp, Values values) {
        return new Patch(Cause.UPDATE, stamp, NO_JOB, 0, values.rows(), values);
    }

    public static Patch publish(long stamp, long job, Values values) {
        return new Patch(Cause.PUBLISH, stamp, job, sourceOf(values.column().file()), values.rows(), values);
    }

    public static Patch fold(long stamp, Values values) {
        return new Patch(Cause.FOLD, stamp, NO_JOB, 0, values.rows(), values);
    }

    public static Patch keep(long stamp, long job, RowSet rows) {
        return new Patch(Cause.KEEP, stamp, job, 0, rows, null);
    }

    /** The trace of an update of a cluster column, whose values went into new rows. */
    public static Patch move(long stamp, RowSet rows) {
        return new Patch(Cause.UPDATE, stamp, NO_JOB, 0, rows, null);
    }

    public static Patch clear(long stamp, RowSet rows) {
        return new Patch(Cause.CLEAR, stamp, NO_JOB, 0, rows, null);
    }

    /** Identifies a file without keeping it from cleanup. */
    public static long sourceOf(DataFile file) {
        return file.id().low();
    }

    /** What remains once its values are no longer needed. A fold wrote nothing new, so it leaves nothing. */
    public Optional<Patch> trace() {
        return cause == Cause.FOLD ? Optional.empty() : Optional.of(moved(rows, null));
    }

    public Patch moved(RowSet newRows, @Nullable Values newValues) {
        return new Patch(cause, stamp, job, source, newRows, newValues);
    }
}
