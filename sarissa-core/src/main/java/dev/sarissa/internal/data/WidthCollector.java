package dev.sarissa.internal.data;

import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Notes how wide a file's columns are in memory, which the size of a file that compresses well does not tell. */
public final class WidthCollector {
    /** Widths are recorded only for a file in which some column takes more than this for a row. */
    public static final int WIDE_BYTES = 8 << 10;

    /** Rows are averaged over at least this much, so that one large value in a short batch does not stand for all. */
    private static final long RUN_BYTES = 4 << 20;

    private final List<Width> columns;
    private long rows;

    /** One column's bytes so far, and where its open run of rows began. */
    private static final class Width {
        long bytes;
        long bytesBeforeRun;
        long rowsBeforeRun;
        int widestRun;
    }

    public WidthCollector(int columnCount) {
        columns = Stream.generate(Width::new).limit(columnCount).toList();
    }

    /** Takes in a batch, whose columns are the file's by position. */
    public void add(VectorSchemaRoot batch) {
        rows += batch.getRowCount();
        for (int i = 0; batch.getRowCount() > 0 && i < columns.size(); i++) {
            Width column = columns.get(i);
            column.bytes += bytes(batch.getVector(i));
            if (column.bytes - column.bytesBeforeRun >= RUN_BYTES) {
                column.widestRun = Math.max(
                        column.widestRun, mean(column.bytes - column.bytesBeforeRun, rows - column.rowsBeforeRun));
                column.bytesBeforeRun = column.bytes;
                column.rowsBeforeRun = rows;
            }
        }
    }

    /** Each column's bytes for a row where they are most, or nothing if no column is wide. */
    public List<Integer> rowBytes() {
        List<Integer> widths = columns.stream()
                .map(column -> Math.max(column.widestRun, mean(column.bytes, rows)))
                .toList();
        return widths.stream().anyMatch(bytes -> bytes > WIDE_BYTES) ? widths : List.of();
    }

    /** The mean size of a vector's rows: at least 1. */
    public static int rowBytes(FieldVector vector) {
        return mean(bytes(vector), vector.getValueCount());
    }

    private static int mean(long bytes, long rows) {
        return (int) Math.min(Integer.MAX_VALUE, bytes / Math.max(1, rows) + 1);
    }

    /** A vector's size in memory. {@code getBufferSize} is an int, which large types overflow. */
    public static long bytes(FieldVector vector) {
        long bytes = 0;
        for (ArrowBuf buffer : vector.getFieldBuffers()) {
            bytes += buffer.readableBytes();
        }
        for (FieldVector child : vector.getChildrenFromFields()) {
            bytes += bytes(child);
        }
        return bytes;
    }
}
