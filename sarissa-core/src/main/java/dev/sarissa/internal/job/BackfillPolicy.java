package dev.sarissa.internal.job;

import dev.sarissa.BatchFunction;
import dev.sarissa.Commit;
import dev.sarissa.CommitUnknownException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobStager;
import dev.sarissa.OnConflict;
import dev.sarissa.RunOptions;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.RowFailure;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rules by which every front end runs a job, and the state of one such run. */
final class BackfillPolicy implements BackfillRun {
    private static final Logger LOG = LoggerFactory.getLogger(BackfillPolicy.class);

    /** Bounds each race with other processes: inputs that keep changing, and cleanups that keep expiring the tasks. */
    private static final int PASSES_MAX = 20;

    private static final long LOOK_EVERY_MILLIS = 5_000;
    private static final long SHORT_PASS_MILLIS = 10_000;
    private static final int FORMAT = 2;

    private final TableJob job;
    private final BackfillOptions options;
    private final RunFailures failures;
    private final SortedMap<Long, Long> lossesByFragment = new TreeMap<>();
    private long startMillis;
    private @Nullable Heartbeat lastBeat;
    private long waitingRows;

    private long computedRows;
    private long publishedRows;
    private long pendingRows;
    private long version;
    private boolean finished;

    private boolean hasUnpublished;
    private long nextPublishMillis;
    private long nextLookMillis;

    /** Whether this pass has staged or given up anything, lost a worker, and met an error. */
    private boolean achieved;

    private boolean lostWorker;
    private boolean interrupted;

    /** The passes in a row that were cut short and achieved nothing. */
    private long fruitlessPasses;

    /** The passes in a row that an error ended soon after their start, whatever they achieved. */
    private long shortPasses;

    private long passStartMillis;

    /** The passes that have reached their end, and the rows that had been computed by the last of them. */
    private long wholePasses;

    private long rowsAtWholePass;

    BackfillPolicy(TableJob job, BackfillOptions options) {
        this.job = job;
        this.options = options;
        failures = new RunFailures(job, options);
        startMillis = now();
        passStartMillis = startMillis;
        nextLookMillis = passStartMillis + LOOK_EVERY_MILLIS;
        schedulePublish();
    }

    private long now() {
        return job.table().environment().nowMillis();
    }

    private void schedulePublish() {
        nextPublishMillis =
                options.publishEvery().map(every -> now() + every.toMillis()).orElse(Long.MAX_VALUE);
    }

    @Override
    public BackfillReport compute(BatchFunction function, RunOptions threads) {
        JobRunner runner = new JobRunner(job, this, function, threads);
        do {
            runner.stagePending();
        } while (endPass() && !runner.isAtLimit());
        return report();
    }

    @Override
    public synchronized boolean goesOn() {
        if (interrupted || failures.isBroken()) {
            return false;
        }
        if (now() >= nextLookMillis) {
            look();
            nextLookMillis = now() + LOOK_EVERY_MILLIS;
        }
        if (now() >= nextPublishMillis) {
            if (hasUnpublished) {
                publish();
            }
            schedulePublish();
        }
        return !finished;
    }

    /** A store that fails for a moment must not end hours of work, so the next look tries again. */
    private void look() {
        try {
            finished = job.definition().hasFinishedIn(job.table().latest());
            job.combineStagersReceipts();
            beat();
        } catch (StorageException e) {
            LOG.warn("Could not look at {}.", job, e);
        }
    }

    private void publish() {
        Commit commit = new Jobs(job.table()).publish(List.of(job), options.onConflict(), null);
        publishedRows += commit.rows();
        version = commit.version();
        hasUnpublished = false;
        failures.published();
    }

    private void beat() {
        Heartbeat next = new Heartbeat(startMillis, now(), computedRows, failures.rows());
        job.area().beat(lastBeat, next);
        lastBeat = next;
    }

    boolean recordsErrors() {
        return options.recordsErrors();
    }

    @Override
    public synchronized Duration patience() {
        return Duration.ofMillis(Math.max(0, Math.min(nextLookMillis, nextPublishMillis) - now()));
    }

    @Override
    public Set<Long> failedFragments() {
        return failures.fragments();
    }

    @Override
    public synchronized Set<Long> suspectFragments() {
        return Set.copyOf(lossesByFragment.keySet());
    }

    @Override
    public synchronized void staged(long rows) {
        if (rows > 0) {
            computedRows += rows;
            failures.succeeded();
            hasUnpublished = true;
            achieved = true;
        }
    }

    @Override
    public synchronized void failed(FunctionFailedException failure) {
        achieved |= failures.add(failure);
    }

    @Override
    public synchronized long errorsLeft() {
        return options.maxErrors() - failures.rows();
    }

    @Override
    public void failedRows(String token, List<RowFailure> rows, boolean fruitless) {
        failedRows(new RemoteTasks(job).checked(token), rows, fruitless, null);
    }

    @Override
    public void failedAddresses(JobStager stager, List<RowFailure> rows) {
        rows.stream()
                .collect(Collectors.groupingBy(row -> Fragment.idOf(row.row()), TreeMap::new, Collectors.toList()))
                .forEach((fragmentId, inFragment) -> failedRows(
                        Handles.unwrap(stager, AddressStager.class)
                                .wholeFragment(job.definition().key(), fragmentId),
                        inFragment.stream()
                                .map(row -> new RowFailure(Fragment.offsetOf(row.row()), row.type(), row.message()))
                                .toList(),
                        false,
                        null));
    }

    synchronized void failedRows(TaskToken task, List<RowFailure> rows, boolean fruitless, @Nullable Throwable cause) {
        hasUnpublished |= failures.add(task, rows, fruitless, cause);
    }

    /** Compactions give a fragment's rows new ids, and so a new count of losses. Fruitless passes bound that too. */
    @Override
    public synchronized void lost(List<Long> fragmentIds, String reason) {
        lostWorker = true;
        for (long id : fragmentIds) {
            boolean isCause = lossesByFragment.merge(id, 1L, Long::sum) > options.retries() && fragmentIds.size() == 1;
            if (isCause || fruitlessPasses > (long) options.retries() + PASSES_MAX) {
                failed(new FunctionFailedException(
                        "The function failed on fragment %d: it lost its worker: %s".formatted(id, reason), id, null));
            }
        }
    }

    /**
     * Even a missing file may pass. Another process can finish the job, or plan it on a later version, and a cleanup
     * then deletes what this pass reads or writes. The next pass finds the job ended, or reads the later version.
     * But a file that stays unreadable ends every pass at its start, while other workers still stage a task each.
     */
    @Override
    public synchronized boolean survives(SarissaException error) {
        interrupted = true;
        if (error instanceof ExpiredTaskException) {
            return achieved || fruitlessPasses + 1 < PASSES_MAX;
        }
        return (error instanceof StorageException || error instanceof CommitUnknownException)
                && (achieved || fruitlessPasses <= options.retries())
                && shortPasses <= (long) options.retries() + PASSES_MAX;
    }

    /** Ends a pass, and tells whether it was cut short and is to be made again. It throws if the function has failed. */
    synchronized boolean repeatsPass() {
        boolean repeats = (interrupted || lostWorker) && !failures.isBroken();
        fruitlessPasses = achieved || !repeats ? 0 : fruitlessPasses + 1;
        shortPasses = interrupted && now() - passStartMillis < SHORT_PASS_MILLIS ? shortPasses + 1 : 0;
        passStartMillis = now();
        achieved = false;
        lostWorker = false;
        interrupted = false;
        if (repeats) {
            failures.beginPass();
        } else {
            failures.error(computedRows).ifPresent(error -> {
                beat();
                throw error;
            });
        }
        return repeats;
    }

    @Override
    public synchronized boolean endPass() {
        if (repeatsPass()) {
            return true;
        }
        if (options.publishes()) {
            publish();
        }
        // If the publish has finished the job, no later version has more to tell.
        RootContent known = job.table().content(job.table().log().known());
        RootContent latest = isFinishedIn(known) ? known : job.table().latest();
        version = options.publishes() ? version : latest.root().version();
        finished = job.definition().hasFinishedIn(latest);
        Job.Progress left = finished ? new Job.Progress(0, 0, 0, job.waitingRows(latest), 0) : job.progress();
        pendingRows = left.pendingRows();
        waitingRows = left.waitingRows();
        // If a whole pass computed nothing, the rows that are left wait for an upstream job.
        boolean computedSome = computedRows > rowsAtWholePass;
        rowsAtWholePass = computedRows;
        boolean again = pendingRows > 0 && computedSome && !options.givenValues() && ++wholePasses < PASSES_MAX;
        if (again) {
            failures.beginPass();
        } else if (!finished) {
            beat();
        }
        return again;
    }

    private boolean isFinishedIn(RootContent known) {
        try {
            return options.publishes() && job.definition().hasFinishedIn(known);
        } catch (CorruptTableException swept) {
            // Cleanup may have swept that root's nodes. Real damage shows again on the latest root.
            return false;
        }
    }

    @Override
    public synchronized BackfillReport report() {
        return new BackfillReport(
                computedRows, publishedRows, pendingRows, failures.rows(), waitingRows, version, finished);
    }

    @Override
    public synchronized String save() {
        Encoder out = new Encoder().number(FORMAT).id(job.definition().id());
        out.flag(options.publishes())
                .optional(options.publishEvery().orElse(null), every -> out.number(every.toMillis()))
                .text(options.onConflict().name())
                .number(options.retries())
                .flag(options.givenValues())
                .flag(options.recordsErrors())
                .number(options.maxErrors());
        failures.write(out);
        out.list(
                lossesByFragment.entrySet(),
                losses -> out.number(losses.getKey()).number(losses.getValue()));
        out.number(startMillis)
                .optional(
                        lastBeat,
                        beat -> out.number(beat.millis())
                                .number(beat.computedRows())
                                .number(beat.failedRows()));
        out.number(waitingRows).number(fruitlessPasses).number(wholePasses).number(rowsAtWholePass);
        out.number(computedRows).number(publishedRows).number(pendingRows).number(version);
        out.number(nextPublishMillis).number(nextLookMillis).number(shortPasses).number(passStartMillis);
        out.flag(finished).flag(hasUnpublished).flag(achieved).flag(lostWorker).flag(interrupted);
        return Base64.getUrlEncoder().withoutPadding().encodeToString(out.toByteArray());
    }

    /** Accepts any text. A client that alters its own state misleads only itself. */
    static BackfillPolicy resume(TableJob job, String saved) {
        try {
            Decoder in = new Decoder(Base64.getUrlDecoder().decode(saved));
            if (in.number() != FORMAT || !in.id().equals(job.definition().id())) {
                throw new MalformedException("it is of another job or release");
            }
            BackfillOptions options = new BackfillOptions(
                    in.flag(),
                    Optional.ofNullable(in.optional(() -> Duration.ofMillis(in.number()))),
                    OnConflict.valueOf(in.text()),
                    in.count(),
                    in.flag(),
                    in.flag(),
                    in.number());
            return new BackfillPolicy(job, options).read(in);
        } catch (MalformedException | IllegalArgumentException e) {
            throw new InvalidInputException(
                    "That is not the state of a backfill of %s. Pass it on exactly as it was given.".formatted(job), e);
        }
    }

    private BackfillPolicy read(Decoder in) {
        failures.read(in);
        in.list(() -> Map.entry(in.number(), in.number()))
                .forEach(losses -> lossesByFragment.put(losses.getKey(), losses.getValue()));
        startMillis = in.number();
        lastBeat = in.optional(() -> new Heartbeat(startMillis, in.number(), in.number(), in.number()));
        waitingRows = in.number();
        fruitlessPasses = in.number();
        wholePasses = in.number();
        rowsAtWholePass = in.number();
        computedRows = in.number();
        publishedRows = in.number();
        pendingRows = in.number();
        version = in.number();
        nextPublishMillis = in.number();
        nextLookMillis = in.number();
        shortPasses = in.number();
        passStartMillis = in.number();
        finished = in.flag();
        hasUnpublished = in.flag();
        achieved = in.flag();
        lostWorker = in.flag();
        interrupted = in.flag();
        return this;
    }
}
