package dev.sarissa.internal.file.lance;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The block checksums that a session has computed for old files. Making one again takes reading a whole file, so the
 * latest are always kept, which a cache that admits by frequency would not do. It is thread-safe.
 */
final class ComputedTables {
    private static final int ENTRY_BYTES = 128;

    private final long bytesMax;
    private final Map<Object, byte[]> tables = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    ComputedTables(long bytesMax) {
        this.bytesMax = bytesMax;
    }

    synchronized byte @Nullable [] get(Object key) {
        return tables.get(key);
    }

    synchronized void put(Object key, byte[] table) {
        if (tables.putIfAbsent(key, table) == null) {
            bytes += ENTRY_BYTES + table.length;
        }
        for (Iterator<byte[]> oldest = tables.values().iterator(); bytes > bytesMax && tables.size() > 1; ) {
            bytes -= ENTRY_BYTES + oldest.next().length;
            oldest.remove();
        }
    }
}
