package dev.sarissa;

import java.io.Serializable;

/** The values written for a {@link JobTask}, ready for {@link Job#stage}. */
public interface JobResult extends Serializable {
    /** The fragment that the task read. */
    long fragmentId();

    /** The rows that have values. */
    long rows();
}
