package dev.sarissa.internal.storage;

import dev.sarissa.IoStats;
import java.util.concurrent.atomic.LongAdder;

/** Running counts of requests, which many {@link CountingStore}s can share. */
public final class IoCounters {
    private final LongAdder reads = new LongAdder();
    private final LongAdder lists = new LongAdder();
    private final LongAdder writes = new LongAdder();
    private final LongAdder deletes = new LongAdder();
    private final LongAdder bytesRead = new LongAdder();
    private final LongAdder bytesWritten = new LongAdder();

    public IoStats snapshot() {
        return new IoStats(reads.sum(), lists.sum(), writes.sum(), deletes.sum(), bytesRead.sum(), bytesWritten.sum());
    }

    void countRead() {
        reads.increment();
    }

    void countBytesRead(int bytes) {
        bytesRead.add(bytes);
    }

    void countList() {
        lists.increment();
    }

    void countWrite(int bytes) {
        writes.increment();
        bytesWritten.add(bytes);
    }

    void countDeletes(int objects) {
        deletes.add(objects);
    }
}
