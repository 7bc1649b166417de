package dev.sarissa.internal.write.sink;

import dev.sarissa.BatchFunction;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.RowBytes;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A function, and how many rows to give it at once so that its results stay within a batch's bytes. Results of a varying
 * size are known only once they exist, so the first call gets few rows. Threads may share one, and what it has learned.
 */
public final class FunctionBatches {
    private static final int FIRST_ROWS = 64;
    private static final int GROWTH_MAX = 32;

    private final BatchFunction function;
    private final AtomicInteger rowsMax;

    public FunctionBatches(BatchFunction function, List<Field> outputs) {
        this.function = function;
        int fixedRows =
                rowsWithin(outputs.stream().mapToLong(ColumnTypes::fixedBytes).sum());
        boolean varies = outputs.stream().anyMatch(ColumnTypes::variesInSize);
        rowsMax = new AtomicInteger(varies ? Math.min(FIRST_ROWS, fixedRows) : fixedRows);
    }

    int rowsMax() {
        return rowsMax.get();
    }

    VectorSchemaRoot apply(VectorSchemaRoot input) throws Exception {
        return function.apply(input);
    }

    /** Learns from a result. */
    void saw(int rows, long bytes) {
        int fitting = rowsWithin(bytes / rows);
        rowsMax.updateAndGet(before -> (int) Math.min(fitting, Math.max(before, (long) GROWTH_MAX * rows)));
    }

    private static int rowsWithin(long rowBytes) {
        return (int) Math.max(1, RowBytes.BATCH_BYTES / Math.max(1, rowBytes));
    }
}
