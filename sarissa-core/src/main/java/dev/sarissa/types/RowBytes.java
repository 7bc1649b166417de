package dev.sarissa.types;

import java.util.List;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.jspecify.annotations.Nullable;

/** Measures rows by the bytes of their plain values, however a batch encodes them. */
public final class RowBytes {
    /** What a batch that is made here takes at most, unless it is a single row. */
    public static final long BATCH_BYTES = 64 << 20;

    private final List<FieldVector> columns;
    private final DictionaryProvider dictionaries;
    private final long extraBytesPerRow;
    private long rowsToTry = Integer.MAX_VALUE;

    /** The columns must have passed {@link BatchCheck}, or be a table's own. */
    public RowBytes(List<FieldVector> columns, DictionaryProvider dictionaries, long extraBytesPerRow) {
        this.columns = columns;
        this.dictionaries = dictionaries;
        this.extraBytesPerRow = extraBytesPerRow;
    }

    /** Measures a batch of plain columns. */
    public RowBytes(VectorSchemaRoot batch) {
        this(batch.getFieldVectors(), PlainTypes.NO_DICTIONARIES, 0);
    }

    /** The bytes of {@code count} rows from {@code start}. */
    public long of(int start, int count) {
        long bytes = extraBytesPerRow * count;
        for (FieldVector column : columns) {
            bytes += of(column, start, start + count);
        }
        return bytes;
    }

    /** How many of {@code count} rows from {@code start} to take so as to stay within a size: at least one. */
    public int rowsWithin(int start, int count, long bytesMax) {
        int rows = (int) Math.min(count, rowsToTry);
        while (rows > 1 && of(start, rows) > bytesMax) {
            rows /= 2;
            // An encoded column is measured row by row, so the next call must not begin with all that is left.
            rowsToTry = rows;
        }
        if (rows == rowsToTry) {
            rowsToTry *= 2;
        }
        return rows;
    }

    private long of(FieldVector given, int start, int end) {
        if (start == end) {
            return 0;
        }
        FieldVector vector = Layouts.storage(given);
        long count = end - (long) start;
        FieldVector dictionary = Layouts.dictionary(vector, dictionaries);
        if (dictionary != null || Layouts.isListView(vector) || vector instanceof BaseVariableWidthViewVector) {
            long bytes = count * Integer.BYTES;
            for (int slot = start; slot < end; slot++) {
                bytes += vector.isNull(slot) ? 0 : ofReferenced(vector, dictionary, slot);
            }
            return bytes;
        } else if (vector instanceof RunEndEncodedVector runs) {
            return ofRuns(runs, start, end);
        } else if (vector instanceof BaseFixedWidthVector fixed) {
            return Math.max(count * fixed.getTypeWidth(), count / Byte.SIZE);
        } else if (Layouts.isPackedBytes(vector)) {
            return count * Layouts.offsetBytes(vector) + Layouts.start(vector, end) - Layouts.start(vector, start);
        } else if (Layouts.isList(vector)) {
            return count * Layouts.offsetBytes(vector)
                    + of(Layouts.items(vector), (int) Layouts.start(vector, start), (int) Layouts.start(vector, end));
        }
        return vector instanceof StructVector
                ? vector.getChildrenFromFields().stream()
                        .mapToLong(child -> of(child, start, end))
                        .sum()
                : 0;
    }

    private long ofReferenced(FieldVector vector, @Nullable FieldVector dictionary, int slot) {
        if (dictionary != null) {
            int index = (int) ((BaseIntVector) vector).getValueAsLong(slot);
            return of(dictionary, index, index + 1);
        } else if (vector instanceof BaseVariableWidthViewVector views) {
            return views.getValueLength(slot);
        }
        int first = (int) Layouts.start(vector, slot);
        return of(Layouts.items(vector), first, first + (int) Layouts.length(vector, slot));
    }

    private long ofRuns(RunEndEncodedVector runs, int start, int end) {
        long bytes = 0;
        for (int slot = start, run = runs.getPhysicalIndex(start); slot < end; run++) {
            int runEnd = (int) Math.min(end, Layouts.runEnd(runs, run));
            bytes += (runEnd - slot) * of(runs.getValuesVector(), run, run + 1);
            slot = runEnd;
        }
        return bytes;
    }
}
