package dev.sarissa.internal.merge;

import dev.sarissa.internal.filter.KeyEncoder;
import dev.sarissa.internal.storage.runtime.Pull;
import dev.sarissa.internal.write.sink.SpillFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Keys in the order that they were added. The last of them are in memory, and the rest in a spill file. */
final class KeyQueue implements KeyEncoder.Sink {
    private final SpillFile file;
    private final long blockBytes;
    private final List<Long> offsets = new ArrayList<>();
    private KeyList last = new KeyList(1);
    private long count;
    private long weight;

    KeyQueue(SpillFile file, long blockBytes) {
        this.file = file;
        this.blockBytes = Math.min(1 << 20, blockBytes);
    }

    /** So many queues, which hold about so many bytes in memory together. */
    static List<KeyQueue> many(int count, SpillFile file, long bytes) {
        return Stream.generate(() -> new KeyQueue(file, bytes / count))
                .limit(count)
                .toList();
    }

    @Override
    public void accept(long hash, long payload, byte[] bytes, int start, int length) {
        last.accept(hash, payload, bytes, start, length);
        count++;
        weight += KeyList.weight(length);
        if (last.bytesHeld() >= blockBytes) {
            spill();
        }
    }

    /** Leaves nothing in memory. */
    void spill() {
        if (last.size() > 0) {
            offsets.add(file.write(last.toBytes()));
            last = new KeyList(1);
        }
    }

    long count() {
        return count;
    }

    /** What its keys would take in an index. */
    long weight() {
        return weight;
    }

    /** Reads it a block at a time. None is empty. */
    Iterator<KeyList> blocks() {
        Iterator<Long> spilled = offsets.iterator();
        Iterator<KeyList> rest =
                last.size() == 0 ? Collections.emptyIterator() : List.of(last).iterator();
        return Pull.iterator(() ->
                spilled.hasNext() ? KeyList.parse(file.read(spilled.next())) : rest.hasNext() ? rest.next() : null);
    }

    void forEach(KeyEncoder.Sink sink) {
        blocks().forEachRemaining(block -> block.forEach(sink));
    }
}
