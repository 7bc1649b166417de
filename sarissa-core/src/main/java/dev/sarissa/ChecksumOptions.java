package dev.sarissa;

import dev.sarissa.work.WorkerPool;
import java.util.Optional;
import java.util.function.LongConsumer;

/** Immutable settings of {@link Table#checksum}. */
public final class ChecksumOptions {
    private final boolean repair;
    private final Optional<WorkerPool> workers;
    private final LongConsumer listener;

    private ChecksumOptions(boolean repair, Optional<WorkerPool> workers, LongConsumer listener) {
        this.repair = repair;
        this.workers = workers;
        this.listener = listener;
    }

    /** No repair, on the threads of this process. */
    public static ChecksumOptions defaults() {
        return new ChecksumOptions(false, Optional.empty(), bytes -> {});
    }

    /**
     * Whether to record again the block checksums that were recorded once, for any retained version, and have since been
     * lost or damaged. Sound ones are never replaced, so this cannot hide damage that they would show.
     */
    public ChecksumOptions withRepair(boolean repairs) {
        return new ChecksumOptions(repairs, workers, listener);
    }

    /** Has other machines read the files. */
    public ChecksumOptions withWorkers(WorkerPool machines) {
        return new ChecksumOptions(repair, Optional.of(machines), listener);
    }

    /**
     * Is told the size of each file that lacked block checksums, once it is done. It may be called from several threads
     * at once.
     */
    public ChecksumOptions withListener(LongConsumer doneBytes) {
        return new ChecksumOptions(repair, workers, doneBytes);
    }

    /** See {@link #withRepair}. */
    public boolean repair() {
        return repair;
    }

    /** See {@link #withWorkers}. */
    public Optional<WorkerPool> workers() {
        return workers;
    }

    /** See {@link #withListener}. */
    public LongConsumer listener() {
        return listener;
    }
}
