package dev.sarissa.work;

import dev.sarissa.Job;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A job as a service offers it to workers that cannot reach the store. Its tasks are tokens: short texts that name rows
 * of one version, and no file. Any process can serve a token, and one that a worker has altered is refused or names
 * other rows of the job. It is thread-safe.
 *
 * <p>A worker can name a part of a task by adding ranges of its rows to the token. With {@code :0-10:11-20}, it has the
 * first twenty but the eleventh.
 */
public interface RemoteJob {
    /** The job itself. */
    Job job();

    /** Tells the job from every other that has had its name, and from itself before its function or filter was changed. */
    String id();

    /** Streams the pending tasks, cut to at most {@code maxRows} rows each. */
    default Stream<Task> pending(int maxRows) {
        return pending(maxRows, 1);
    }

    /** The same for some workers. If they would outnumber the tasks, large ones are cut further. */
    Stream<Task> pending(int maxRows, int workers);

    /** Streams the inputs of 1 to 1,024 tasks in turn. A batch may hold rows of several. The caller closes the reader. */
    ArrowReader read(List<String> tokens);

    /** Stages one output row for each row of the tasks, in turn: all of them or none. It returns their number. */
    long stage(List<String> tokens, ArrowReader values);

    /** The same for one task, whose values may end before its rows do. The rest stay pending. */
    long stageFirstRows(String token, ArrowReader values);

    /** Goes on with a backfill of this job from what {@link BackfillRun#save} returned, in any process. */
    BackfillRun resume(String saved);

    /** Pending rows of one fragment. */
    record Task(String token, long fragmentId, long rows) {}
}
