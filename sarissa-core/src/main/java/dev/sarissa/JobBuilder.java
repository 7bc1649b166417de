package dev.sarissa;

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

    /** Computes every row, instead of only the cells that were never written. */
    JobBuilder recompute();

    /** Records what is computed, such as a model's name, so that other work cannot resume the job by mistake. */
    JobBuilder describedAs(String description);

    /** Begins a new job on this version instead of the latest, so that values computed from it can be staged. */
    JobBuilder on(Snapshot version);

    /**
     * Begins the job on the latest version, or resumes the open job of this name, whose definition must be the same,
     * with its inputs in the same order. It makes no table version.
     */
    Job begin();
}
