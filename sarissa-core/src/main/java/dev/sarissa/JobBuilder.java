package dev.sarissa;

import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillStart;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;

/** An immutable description of a job. Each method returns a new one. */
public interface JobBuilder {
    /** Adds input columns. Rows whose inputs change before they are published become pending again. */
    JobBuilder reads(String... columns);

    /**
     * Takes the inputs that these jobs write from their staged work, before they publish. A row is handed out once they
     * have staged it, and can be published with them or after them.
     */
    JobBuilder after(Job... upstream);

    /**
     * Adds output columns. One that the table has keeps its type, to which values are cast. A new one enters the schema at
     * publish.
     */
    JobBuilder writes(Field... columns);

    /** Adds output columns that the table has. */
    JobBuilder writes(String... columns);

    /** Computes every row that passes the filter, corrections too, instead of only the cells that are missing or stale. */
    JobBuilder recompute();

    /** Computes only the rows for which an SQL predicate holds. Unless the job recomputes, that becomes its columns' filter. */
    JobBuilder where(String predicate);

    /** Records what is computed, such as a model's name. Another description means another function. */
    JobBuilder describedAs(String description);

    /** Records a digest of the function's code. Another one means another function. */
    JobBuilder fingerprint(String digest);

    /** Records the SQL of one output, in place of the job's description and fingerprint. */
    JobBuilder computes(Formula formula);

    /** Names the function's version. One that a column has not had makes its values stale at the job's first publish. */
    JobBuilder functionVersion(String version);

    /**
     * Says that the function means the same as the one that is recorded, so that the values and the staged work are kept. A
     * column with no definition keeps its nulls too.
     */
    JobBuilder keepValues();

    /** Also computes the cells on which the function has failed. */
    JobBuilder retryFailed();

    /**
     * Leaves no definition, for values that are given rather than computed. The job then does the cells that were never
     * written, and its values count as a user's. A job that reads one of its outputs is always so.
     */
    JobBuilder oneOff();

    /**
     * What a backfill would report, if it would have nothing to do or to record and no job of this name is open. A job ends
     * by a commit, so ask this first to spare that version. It refuses what {@link #begin} would.
     */
    Optional<BackfillReport> upToDate();

    /** Begins a new job on this version instead of the latest, so that values computed from it can be staged. */
    JobBuilder on(Snapshot version);

    /**
     * Begins the job on the latest version, or resumes the open job of this name, which must have the same columns, with its
     * inputs in the same order. It makes no table version, unless a new function version aborts that job to replace it.
     *
     * @throws InvalidInputException if the function is another than the recorded one, and the job does not say what of that
     */
    Job begin();

    /**
     * Asks {@link #upToDate} if the run is to publish, and otherwise or failing that calls {@link #begin} and {@link Job#backfill}.
     * It makes fewer requests than the three.
     */
    BackfillStart start(BackfillOptions options);
}
