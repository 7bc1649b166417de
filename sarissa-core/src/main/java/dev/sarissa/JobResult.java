package dev.sarissa;

import java.io.Serializable;

/** The values written for a {@link JobTask}, ready for {@link Job#stage}. */
public interface JobResult extends Serializable {
    long fragmentId();

    long rows();
}
