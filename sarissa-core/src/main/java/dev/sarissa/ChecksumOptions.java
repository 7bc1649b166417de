package dev.sarissa;

import dev.sarissa.work.WorkerPool;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * Immutable settings of {@link Table#checksum}.
 *
 * @param repair see {@link #withRepair}
 * @param workers see {@link #withWorkers}
 * @param listener see {@link #withListener}
 */
public record ChecksumOptions(boolean repair, Optional<WorkerPool> workers, LongConsumer listener) {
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
}
