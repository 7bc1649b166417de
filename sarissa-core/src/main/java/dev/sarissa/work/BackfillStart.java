package dev.sarissa.work;

import dev.sarissa.Job;
import dev.sarissa.JobBuilder;

/** What {@link JobBuilder#start} has found. */
public sealed interface BackfillStart {
    /** There is nothing to do, and no job was begun. */
    record UpToDate(BackfillReport report) implements BackfillStart {}

    /** The job is open, and the run is yet to make its first pass. */
    record Running(Job job, BackfillRun run) implements BackfillStart {}
}
