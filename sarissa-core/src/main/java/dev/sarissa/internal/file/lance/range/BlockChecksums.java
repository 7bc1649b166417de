package dev.sarissa.internal.file.lance.range;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.ObjectCache;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.zip.CRC32C;

/**
 * A table with the CRC-32C of each block of a file, as little-endian words. The last block may be short.
 *
 * <p>The table has no checksum of its own. Damage to it fails the blocks that it describes, and so can never pass a
 * wrong value. That lets a read fetch just the part that it needs, beside the blocks themselves.
 *
 * @param coveredBytes how many of the file's first bytes it describes
 */
public record BlockChecksums(long coveredBytes, int pageBytes, IntPredicate isAtHand, IntFunction<byte[]> pages) {
    public static final int BLOCK_BYTES = 4 << 10;

    private static final int NEAR_PAGE_BYTES = 4 << 10;
    private static final int DISTANT_PAGE_BYTES = 32 << 10;

    private record PageKey(Object table, int page) {}

    /** A table that is at hand. */
    public static BlockChecksums held(long coveredBytes, byte[] table) {
        return new BlockChecksums(coveredBytes, Math.max(Integer.BYTES, table.length), page -> true, page -> table);
    }

    /** A table from some offset of an object on, which may be the file that it describes. */
    public static BlockChecksums stored(long coveredBytes, StoredFile holder, long offset, ObjectCache cache) {
        int pageBytes = holder.store().isDistant() ? DISTANT_PAGE_BYTES : NEAR_PAGE_BYTES;
        Object table = new Object();
        IntFunction<byte[]> fetch = page -> {
            long start = (long) page * pageBytes;
            return holder.read(offset + start, (int) Math.min(pageBytes, tableBytes(coveredBytes) - start));
        };
        return new BlockChecksums(
                coveredBytes,
                pageBytes,
                page -> cache.get(new PageKey(table, page), byte[].class) != null,
                page -> cache.load(
                        new PageKey(table, page), byte[].class, () -> fetch.apply(page), bytes -> bytes.length));
    }

    public static long tableBytes(long coveredBytes) {
        return (coveredBytes + BLOCK_BYTES - 1) / BLOCK_BYTES * Integer.BYTES;
    }

    static long blockStart(long offset) {
        return offset & -BLOCK_BYTES;
    }

    /** Makes the table of a file's bytes, which it is given in order. */
    public static final class Builder {
        private final Encoder table = new Encoder();
        private final CRC32C block = new CRC32C();
        private int filled;

        /** Consumes the bytes. */
        public void add(ByteBuffer bytes) {
            int end = bytes.limit();
            while (bytes.position() < end) {
                int length = Math.min(BLOCK_BYTES - filled, end - bytes.position());
                block.update(bytes.limit(bytes.position() + length));
                filled += length;
                if (filled == BLOCK_BYTES) {
                    endBlock();
                }
            }
        }

        private void endBlock() {
            table.fixed32((int) block.getValue());
            block.reset();
            filled = 0;
        }

        public byte[] finish() {
            if (filled > 0) {
                endBlock();
            }
            return table.toByteArray();
        }
    }

    Checker checker(StoredFile file) {
        return new Checker(file);
    }

    /** Checks the blocks of one fetch. It holds the pages of the table that it has used, whatever the cache drops. */
    final class Checker {

        private final StoredFile file;
        private final Map<Integer, byte[]> held = new ConcurrentHashMap<>(2);

        private Checker(StoredFile file) {
            this.file = file;
        }

        /** The requests for those parts of the table that these ordered blocks need, and that are not at hand. */
        List<Runnable> requests(Ranges blocks) {
            List<Runnable> requests = new ArrayList<>();
            int next = 0;
            for (int i = 0; i < blocks.count(); i++) {
                for (next = Math.max(next, pageOf(blocks.start(i))); next <= pageOf(blocks.end(i) - 1); next++) {
                    int page = next;
                    if (isAtHand.test(page)) {
                        page(page);
                    } else {
                        requests.add(() -> page(page));
                    }
                }
            }
            return requests;
        }

        private int pageOf(long offset) {
            return (int) (offset / BLOCK_BYTES * Integer.BYTES / pageBytes);
        }

        /** Checks the remaining bytes of a buffer, which are whole blocks from {@code offset} on. */
        void check(long offset, ByteBuffer bytes) {
            CRC32C crc = new CRC32C();
            ByteBuffer block = bytes.duplicate();
            ByteBuffer expected = ByteBuffer.allocate(0);
            for (long at = offset; block.position() < bytes.limit(); at += BLOCK_BYTES) {
                if (!expected.hasRemaining()) {
                    expected = ByteBuffer.wrap(page(pageOf(at)))
                            .order(LITTLE_ENDIAN)
                            .position((int) (at / BLOCK_BYTES * Integer.BYTES % pageBytes));
                }
                crc.reset();
                crc.update(block.limit(Math.min(bytes.limit(), block.position() + BLOCK_BYTES)));
                if ((int) crc.getValue() != expected.getInt()) {
                    throw file.corrupt("is damaged: its block at byte %d does not match its checksum".formatted(at));
                }
            }
        }

        private byte[] page(int page) {
            byte[] bytes = held.get(page);
            if (bytes == null) {
                bytes = pages.apply(page);
                held.put(page, bytes);
            }
            return bytes;
        }
    }
}
