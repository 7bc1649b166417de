package dev.sarissa.sql.value;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.types.BatchCheck;
import dev.sarissa.types.RowBytes;
import java.io.IOException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Walks the rows of a reader that is not a table's, in checked pieces of a bounded size. */
public final class Pieces {
    private final ArrowReader reader;
    private @Nullable RowBytes sizes;
    private long rowsBefore;
    private int batchRows;
    private int start;
    private int count;

    public Pieces(ArrowReader reader) {
        this.reader = reader;
    }

    /** Moves to the next piece, and returns its number of rows: 0 at the end. */
    public int next() throws IOException {
        start += count;
        count = 0;
        while (start == batchRows) {
            if (!reader.loadNextBatch()) {
                return 0;
            }
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            try {
                BatchCheck.check(batch, reader);
            } catch (InvalidInputException e) {
                throw new IOException(e.getMessage(), e);
            }
            sizes = new RowBytes(batch.getFieldVectors(), reader, 0);
            rowsBefore += batchRows;
            batchRows = batch.getRowCount();
            start = 0;
        }
        count = requireNonNull(sizes).rowsWithin(start, batchRows - start, RowBytes.BATCH_BYTES);
        return count;
    }

    /**
     * Fills an empty vector with the piece's values of a column.
     *
     * @throws BadValueException if a value would change
     */
    public void copy(int column, FieldVector to, ValueSetter writer) throws IOException {
        Conversions.copy(reader.getVectorSchemaRoot().getVector(column), start, count, reader, to, writer);
    }

    /** The row, among all of the reader's, of a value that {@link #copy} refused. */
    public long rowOf(BadValueException failure) {
        return rowsBefore + failure.row();
    }
}
