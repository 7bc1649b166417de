package dev.sarissa.internal.file.lance.range;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.sarissa.internal.storage.runtime.Workers;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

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
    private static final int REQUEST_BYTES_MAX = 4 << 20;

    private final Ranges parts;
    private final ByteBuffer[] fetched;

    FetchedBytes(RangeSource source, Ranges parts, Executor executor) {
        super(source.file().bytes(), source.tail());
        this.parts = parts;
        fetched = new ByteBuffer[parts.count()];
        BlockChecksums.Checker checker = source.checker();
        List<Runnable> requests = checker == null ? new ArrayList<>() : checker.requests(parts);
        for (int i = 0; i < fetched.length; i++) {
            int part = i;
            requests.add(() -> fetched[part] = ByteBuffer.wrap(
                            source.file().read(parts.start(part), (int) (parts.end(part) - parts.start(part))))
                    .order(LITTLE_ENDIAN));
        }
        int threads = source.file().store().isDistant() ? RangeSource.REQUESTS_MAX : 1;
        Workers.run(executor, Math.min(requests.size(), threads), requests.iterator(), Runnable::run);
        for (int i = 0; checker != null && i < fetched.length; i++) {
            checker.check(parts.start(i), fetched[i]);
        }
    }

    /** The requests that fetch some ranges. */
    static Ranges parts(Ranges wanted, long limit) {
        long needed = wanted.blocks(limit, 0).bytes();
        int gap = GAP_BYTES_MAX;
        while (gap < CROWDED_GAP_BYTES_MAX && wanted.blocks(limit, gap).count() > CROWDED_REQUESTS) {
            gap *= 2;
        }
        for (; ; gap /= 2) {
            Ranges joined = wanted.blocks(limit, gap);
            if (joined.bytes() - needed <= Math.max(needed, GAPS_BYTES_MAX)) {
                return joined.split(REQUEST_BYTES_MAX);
            }
        }
    }

    @Override
    void moveTo(long offset) {
        int part = parts.find(offset);
        show(parts.start(part), fetched[part]);
    }
}
