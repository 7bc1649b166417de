package dev.sarissa;

import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.RemoteJob;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A durable, private staging area for column values. Any number of threads and processes can work on one job, and
 * none of them waits for another.
 */
public interface Job {
    /** The name under which it can be resumed. */
    String name();

    /** What {@link JobBuilder#describedAs} recorded, or an empty text. */
    String description();

    /** The columns that tasks read. */
    Schema inputs();

    /** The columns that tasks write. */
    Schema outputs();

    /** Whether it computes every row, rather than the cells that are missing or stale. */
    boolean recomputes();

    /** What {@link JobBuilder#where} recorded. */
    Optional<String> filter();

    /** The version whose rows the job covers. */
    long pinnedVersion();

    /** Brings in the rows appended since, by a commit that moves the pin to the latest version. With no new fragment it makes none. */
    void refresh();

    /**
     * Streams tasks for the rows that are neither staged nor done, in fragment order, with their current inputs. It first tests
     * the job's filter, if it has one.
     */
    Stream<JobTask> pending();

    /** The latest version, less the rows that are staged or done. It can be read, not changed. */
    Snapshot remaining();

    /**
     * A stager of values that are computed from {@code read}, whose row addresses they have. The version must be no
     * older than the one that the job began on, and the job must take no inputs from other jobs.
     */
    JobStager stager(Snapshot read);

    /** Records results durably, in one write that never contends. */
    void stage(Collection<JobResult> results);

    /** Records results durably. */
    default void stage(JobResult... results) {
        stage(List.of(results));
    }

    /** Computes and stages the pending rows with default options. */
    default long run(BatchFunction function) {
        return run(function, RunOptions.defaults());
    }

    /**
     * Computes and stages the pending rows, and returns their number.
     *
     * @throws FunctionFailedException after the other rows are staged, if the function failed on some
     */
    long run(BatchFunction function, RunOptions options);

    /**
     * Starts all that the command's {@code backfill} does once it has begun the job: this brings in the appended rows,
     * and the run computes, publishes, and computes again the rows whose inputs have changed meanwhile.
     */
    BackfillRun backfill(BackfillOptions options);

    /** The job for a service whose workers cannot reach the store. */
    RemoteJob remote();

    /** Counts the job's rows by their state, from the metadata of the fragments that can have work. */
    Progress progress();

    /** What its workers have last been seen to do. */
    Activity activity();

    /** Whether the job has neither finished nor been aborted. */
    boolean isOpen();

    /** Ends the job and gives up its unpublished work. */
    Commit abort();

    /**
     * A job's rows.
     *
     * @param doneRows rows that are published, or that needed no work
     * @param stagedRows rows that a publish would make visible
     * @param pendingRows rows still to compute, or to test against the filter
     * @param waitingRows rows that it leaves out, as a computed input is not ready there
     * @param failedRows rows that a publish would record as failed
     */
    record Progress(long doneRows, long stagedRows, long pendingRows, long waitingRows, long failedRows) {
        /** With no row waiting or failed. */
        public Progress(long doneRows, long stagedRows, long pendingRows) {
            this(doneRows, stagedRows, pendingRows, 0, 0);
        }
    }

    /**
     * Signs of life. A run leaves one every few seconds, by its own clock.
     *
     * @param lastSeen when the job began, or last staged or was run
     * @param rowsPerSecond the mean rate of the runs that were seen last, together; 0 if none was seen
     * @param failedRows the rows on which the function has failed in those runs
     */
    record Activity(Instant lastSeen, double rowsPerSecond, long failedRows) {}
}
