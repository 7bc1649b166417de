package dev.sarissa.internal.scan;

import dev.sarissa.EpochOptions;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Shuffle;
import dev.sarissa.internal.scan.batch.ScatteredRows;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.types.Batches;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The epochs of a scan. */
record ScanShuffle(TableScan scan, Positions positions) implements Shuffle {
    private static final long BLOCK_BYTES = 512 << 10;
    private static final int BLOCK_ROWS_MAX = 4096;
    private static final int SAMPLED_ROWS = 32;

    /** A rank that has few lanes loads several windows at once, so that it has requests to overlap. */
    private static final int LOAD_BLOCKS_MIN = 32;

    /** Where a row is a block, nothing bounds its size, so the first load has only so many. */
    private static final int FIRST_LARGE_ROWS = 8;

    @Override
    public long rows() {
        return positions.size();
    }

    @Override
    public int blockRows() {
        Permutation order = new Permutation(rows(), 0);
        List<Long> sample = LongStream.range(0, Math.min(SAMPLED_ROWS, rows()))
                .map(order::at)
                .boxed()
                .toList();
        LongAdder bytes = new LongAdder();
        Workers.run(
                executor(),
                threads(),
                sample.iterator(),
                position -> Batches.drain(read(new long[] {position}), batch -> bytes.add(Batches.bytes(batch))));
        return (int) Math.max(1, Math.min(BLOCK_ROWS_MAX, BLOCK_BYTES * sample.size() / Math.max(1, bytes.sum())));
    }

    @Override
    public ArrowReader read(EpochOptions options) {
        if (options.start() > rows()) {
            throw new InvalidInputException(
                    "An epoch of %d rows cannot start after %d.".formatted(rows(), options.start()));
        }
        int blockRows = (int) options.blockRows().orElseGet(this::blockRows);
        EpochOrder order = new EpochOrder(rows(), blockRows, options.seed(), options.epoch());
        RankPlaces places = new RankPlaces(order, options);
        ScatteredRows wanted = new ScatteredRows(
                rowBytes -> nextLoad(order, places, blockRows, rowBytes),
                this::read,
                blockRows,
                threads(),
                options.batchRows());
        return scan.table().reader().rearrange(wanted, scan.schema());
    }

    /** A load ends with a window, so that no block is read twice. */
    private static long[] nextLoad(EpochOrder order, RankPlaces places, int blockRows, long rowBytes) {
        long rowsMax = rowBytes == 0 && blockRows == 1 ? FIRST_LARGE_ROWS : Long.MAX_VALUE;
        LongStream.Builder rows = LongStream.builder();
        long window = -1;
        for (long count = 0; count < rowsMax && places.hasNext(); count++) {
            if (order.windowOf(places.peek()) != window && count >= (long) LOAD_BLOCKS_MIN * blockRows) {
                break;
            }
            window = order.windowOf(places.peek());
            rows.add(order.rowAt(places.next()));
        }
        return rows.build().toArray();
    }

    /** The rows at ascending positions. They are known to match, so the filter is left out. */
    private ArrowReader read(long[] ascending) {
        return new TableScan(scan.table(), scan.source(), scan.output(), null, "", null, Long.MAX_VALUE)
                .atAddresses(positions.addresses(ascending))
                .read();
    }

    private Executor executor() {
        return scan.table().environment().executor();
    }

    private int threads() {
        return scan.table().storage().store().isDistant()
                ? 64
                : Math.min(8, Runtime.getRuntime().availableProcessors());
    }
}
