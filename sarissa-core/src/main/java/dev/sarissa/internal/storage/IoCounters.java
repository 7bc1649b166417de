package dev.sarissa.internal.storage;

import dev.sarissa.IoStats;
import java.util.concurrent.atomic.LongAdder;

/** Running counts of requests, which many {@link CountingStore}s can share. */
public final class IoCounters {
    final LongAdder reads = new LongAdder();
    final LongAdder lists = new LongAdder();
    final LongAdder writes = new LongAdder();
    final LongAdder deletes = new LongAdder();
    final LongAdder bytesRead = new LongAdder();
    final LongAdder bytesWritten = new LongAdder();

    public IoStats snapshot() {
        return new IoStats(reads.sum(), lists.sum(), writes.sum(), deletes.sum(), bytesRead.sum(), bytesWritten.sum());
    }
}
