package dev.sarissa.work;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.BatchFunction;
import dev.sarissa.ConflictException;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.JobStager;
import dev.sarissa.RunOptions;
import dev.sarissa.SarissaException;
import dev.sarissa.Table;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * One run of a job, from {@link Job#backfill} to its last publish. It decides when to plan again, to publish and to give
 * up. Its driver supplies only where the function runs: {@link #compute} uses this process, and any other makes passes.
 *
 * <pre>{@code
 * do {
 *     // Hand out the job's pending tasks for as long as run.goesOn(), but none of run.failedFragments().
 *     // Tell the run of each outcome: staged, failedRows, failed, lost or survives. Wait for the tasks that are under way.
 * } while (run.endPass());
 * return run.report();
 * }</pre>
 *
 * Each pass starts from what the store says is pending, so nobody has to know how far a lost worker got. It is
 * thread-safe.
 */
public interface BackfillRun {
    /** The default name of a job whose function has no text, such as {@code backfill-a-b} for the columns a and b. */
    static String jobName(List<String> columns) {
        return "backfill-" + String.join("-", columns);
    }

    /**
     * The default name of a job that computes expressions. The same work always gets the same name, so repeating a
     * killed call resumes it.
     *
     * @param column one of the outputs, which makes the name readable
     */
    static String jobName(Table table, String column, String expressions, boolean recompute) {
        String digest = UUID.nameUUIDFromBytes((recompute + expressions).getBytes(UTF_8))
                .toString()
                .substring(0, 8);
        String word = column.replaceAll("\\W", "_");
        String name = jobName(List.of(word.substring(0, Math.min(word.length(), 24)), digest));
        if (name.equals(jobName(List.of(column, digest)))) {
            return name;
        }
        // Release 0.1 of the Spark connector left such a column's name as it was, and its job may still be open.
        return table.jobs().stream()
                .map(Job::name)
                .filter(open -> open.startsWith("backfill-") && open.endsWith("-" + digest))
                .findFirst()
                .orElse(name);
    }

    /**
     * Takes over an open fill of some columns that other expressions began under their default name. Such a name ends in
     * a digest of the text, so an edit would otherwise lose sight of their staged work. It is empty if the job of this
     * name is open.
     *
     * @param described describes the caller's work under a job's name
     * @param leftOpen is told of each job that refuses this work as another function's
     */
    static Optional<Job> resumeEarlier(
            Table table,
            String defaultName,
            List<String> columns,
            Function<String, JobBuilder> described,
            Consumer<Job> leftOpen) {
        Pattern alike =
                Pattern.compile(Pattern.quote(defaultName.substring(0, defaultName.lastIndexOf('-'))) + "-[0-9a-f]{8}");
        List<Job> found = table.jobs().stream()
                .filter(job -> alike.matcher(job.name()).matches() && !job.recomputes())
                .filter(job -> job.outputs().getFields().stream()
                        .map(Field::getName)
                        .collect(Collectors.toSet())
                        .equals(Set.copyOf(columns)))
                .toList();
        for (Job job : found.stream().map(Job::name).anyMatch(defaultName::equals) ? List.<Job>of() : found) {
            try {
                return Optional.of(described.apply(job.name()).begin());
            } catch (InvalidInputException otherWork) {
                leftOpen.accept(job);
            }
        }
        return Optional.empty();
    }

    /** Makes all the passes on threads of this process. It fails as {@link #endPass} does. */
    BackfillReport compute(BatchFunction function, RunOptions options);

    /**
     * Whether to hand out more tasks in this pass. When their time has come, it also publishes, and looks whether
     * another process has ended the job.
     *
     * @throws ConflictException if the job has been aborted
     */
    boolean goesOn();

    /** How long a driver that waits for its workers may go without calling {@link #goesOn}. */
    Duration patience();

    /** The fragments that it has given up. Their tasks are to be left out. */
    Set<Long> failedFragments();

    /** The fragments that were on a lost worker. Each is to go to a worker alone, which shows whether it is the cause. */
    Set<Long> suspectFragments();

    /** A worker has staged this many rows. */
    void staged(long rows);

    /** How many more rows the function may fail on. A search for bad rows can end once it has found more. */
    long errorsLeft();

    /**
     * The function has failed on some rows of a {@linkplain RemoteJob.Task task}. Tell of the others that were staged first.
     *
     * @param fruitless whether it succeeded on none
     */
    void failedRows(String token, List<RowFailure> rows, boolean fruitless);

    /** The same for rows that have addresses of the version which a stager was made for. */
    void failedAddresses(JobStager stager, List<RowFailure> rows);

    /** The function has failed on a fragment, and no single row is to blame. */
    void failed(FunctionFailedException failure);

    /** A worker has died with one task for each entry of this list. */
    void lost(List<Long> fragmentIds, String reason);

    /** Something other than the function has failed, which ends the pass. Unless this returns true, throw the error. */
    boolean survives(SarissaException error);

    /**
     * Tells whether another pass is needed, because this one was cut short or some inputs have changed since they were
     * read. A pass that reached its end is published.
     *
     * @throws FunctionFailedException with nothing published, if the function failed where the run may not record it
     */
    boolean endPass();

    /** What it has done so far. */
    BackfillReport report();

    /** Its whole state, for {@link RemoteJob#resume}. So a service can make each step for a client, and keep nothing. */
    String save();
}
