package dev.sarissa.internal.file.lance.range;

import static dev.sarissa.internal.file.lance.range.BlockChecksums.BLOCK_BYTES;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.sarissa.internal.file.LargeBuffers;
import dev.sarissa.internal.storage.runtime.Workers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/** Ranges of an object, which are all requested at once and held in memory. */
final class FetchedBytes extends FileBytes {
    /** Transferring this much more takes far less time than another request. */
    private static final int GAP_BYTES_MAX = 64 << 10;

    /** Each request also takes the client about as much work as this many bytes do. That tells once there are many. */
    private static final int CROWDED_GAP_BYTES_MAX = 512 << 10;

    private static final int CROWDED_REQUESTS = 32;

    /** Gaps may add this much to a fetch, or as much as it wants if that is more. */
    private static final int GAPS_BYTES_MAX = 16 << 20;

    /** One connection is slow, so a longer range is fetched over several. */
    private static final int REQUEST_BYTES_MAX = 8 << 20;

    /** So much is checked at a time, just before it is decoded, so that it is still in the processor's cache then. */
    private static final int WINDOW_BLOCKS = 64;

    private final Ranges parts;
    private final BlockChecksums.@Nullable Checker checker;
    private final ByteBuffer[] fetched;

    /** For each part, its blocks that have been checked. */
    private final BitSet[] checked;

    /** The blocks that were asked for. The gaps between them are fetched, but neither checked nor shown. */
    private final Ranges blocks;

    private final List<ArrowBuf> borrowed = new ArrayList<>(0);

    FetchedBytes(RangeSource source, Ranges wanted, Ranges parts) {
        super(source.file().bytes(), source.tail());
        this.parts = parts;
        blocks = wanted.blocks(source.bodyBytes(), 0);
        checker = source.checker();
        fetched = new ByteBuffer[parts.count()];
        checked = new BitSet[parts.count()];
        try {
            fetch(source);
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** It returns or throws only once every request has ended, so none writes to memory that has been given back. */
    private void fetch(RangeSource source) {
        List<Runnable> requests = checker == null ? new ArrayList<>() : checker.requests(parts);
        for (int i = 0; i < fetched.length; i++) {
            long start = parts.start(i);
            ByteBuffer part = allocate((int) (parts.end(i) - start));
            fetched[i] = part;
            checked[i] = new BitSet();
            requests.add(() -> source.file().read(start, part.duplicate()));
        }
        int threads = source.file().store().isDistant() ? RangeSource.REQUESTS_MAX : 1;
        Workers.run(source.executor(), Math.min(requests.size(), threads), requests.iterator(), Runnable::run);
    }

    private ByteBuffer allocate(int bytes) {
        if (bytes < LargeBuffers.BYTES_MIN) {
            return ByteBuffer.allocate(bytes);
        }
        ArrowBuf block = LargeBuffers.SHARED.allocate(bytes);
        borrowed.add(block);
        return block.nioBuffer(0, bytes);
    }

    /** The requests that fetch some ranges. */
    static Ranges parts(Ranges wanted, long limit) {
        long needed = wanted.blocks(limit, 0).total();
        int gap = GAP_BYTES_MAX;
        while (gap < CROWDED_GAP_BYTES_MAX && wanted.blocks(limit, gap).count() > CROWDED_REQUESTS) {
            gap *= 2;
        }
        for (; ; gap /= 2) {
            Ranges joined = wanted.blocks(limit, gap);
            if (joined.total() - needed <= Math.max(needed, GAPS_BYTES_MAX)) {
                return joined.split(REQUEST_BYTES_MAX);
            }
        }
    }

    @Override
    void moveTo(long offset) {
        int part = parts.find(offset);
        long start = parts.start(part);
        int first = (int) (offset - start) / BLOCK_BYTES;
        boolean isChecked = checked[part].get(first);
        // The window ends where checked blocks meet others, so that none is checked twice.
        int change = isChecked ? checked[part].nextClearBit(first) : checked[part].nextSetBit(first);
        int end = change < 0 ? first + WINDOW_BLOCKS : Math.min(change, first + WINDOW_BLOCKS);
        long from = BlockChecksums.blockStart(offset);
        long to =
                Math.min(Math.min(parts.end(part), blocks.end(blocks.find(offset))), start + (long) end * BLOCK_BYTES);
        ByteBuffer window = fetched[part].slice((int) (from - start), (int) (to - from));
        if (checker != null && !isChecked) {
            checker.check(from, window);
        }
        checked[part].set(first, (int) (to - start + BLOCK_BYTES - 1) / BLOCK_BYTES);
        show(from, window.order(LITTLE_ENDIAN));
    }

    @Override
    public void close() {
        borrowed.forEach(ArrowBuf::close);
    }
}
