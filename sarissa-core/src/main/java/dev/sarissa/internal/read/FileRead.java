package dev.sarissa.internal.read;

import static java.util.Objects.requireNonNull;

import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.data.DataFiles;
import dev.sarissa.internal.model.DataFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One request to a data file: the same rows of one or more of its columns. */
final class FileRead implements AutoCloseable {
    /** Asking a file for one more range of rows takes about as long as decoding and copying this many bytes. */
    private static final long BYTES_PER_RANGE = 4 << 10;

    /** With so few ranges, asking for each is cheap whatever lies between them. */
    private static final int FEW_RANGES = 8;

    private final DataFile file;
    private final RoaringBitmap wanted;
    private final List<Integer> positions = new ArrayList<>();
    private final List<Field> fields = new ArrayList<>();
    private long rowBytes;
    private boolean readsGaps;
    private @Nullable Batch batch;

    FileRead(DataFile file, RoaringBitmap wanted) {
        this.file = file;
        this.wanted = wanted;
    }

    /** Whether a column of the same file can be read by this request too. */
    boolean canAdd(int position, RoaringBitmap rows) {
        return !positions.contains(position) && rows.equals(wanted);
    }

    /** Adds a column, and returns its index for {@link #vector}. */
    int add(int position, Field field, long bytesPerRow) {
        positions.add(position);
        fields.add(field);
        rowBytes += bytesPerRow;
        return positions.size() - 1;
    }

    /** Reads the rows. If they are dense and scattered, the gaps between them are read as well. */
    void run(DataFiles files, long spanBytesMax) {
        readsGaps = isWorthReadingGaps(spanBytesMax) && !files.seeksCheaply(file, positions, fields);
        RoaringBitmap rows = readsGaps ? RoaringBitmap.bitmapOfRange(wanted.first(), wanted.last() + 1L) : wanted;
        int count = rows.getCardinality();
        Batch result = new Batch(files.allocator(), count);
        batch = result;
        try (ArrowReader reader = files.read(file, positions, fields, rows, count)) {
            long found = 0;
            while (reader.loadNextBatch()) {
                VectorSchemaRoot root = reader.getVectorSchemaRoot();
                found += root.getRowCount();
                if (found == count && root.getRowCount() == count) {
                    for (int i = 0; i < fields.size(); i++) {
                        Gather.share(root.getVector(i), result.add(fields.get(i)));
                    }
                }
            }
            if (found != count || result.vectors().isEmpty()) {
                throw new CorruptTableException(
                        ("The data file %s gave %d rows where the table's metadata promises %d. "
                                        + "Run verify, and restore the file from a backup.")
                                .formatted(file.path(), found, count));
            }
        } catch (IOException e) {
            throw new StorageException("Cannot read the data file " + file.path() + ": " + e.getMessage(), e);
        }
    }

    private boolean isWorthReadingGaps(long spanBytesMax) {
        long span = wanted.last() - wanted.first() + 1L;
        if (span - wanted.getLongCardinality() < FEW_RANGES || span > spanBytesMax / Math.max(1, rowBytes)) {
            return false;
        }
        long ranges = RoaringBitmap.andNotCardinality(wanted, RoaringBitmap.addOffset(wanted, 1));
        return ranges > FEW_RANGES && span * rowBytes < ranges * BYTES_PER_RANGE;
    }

    FieldVector vector(int index) {
        return requireNonNull(batch).vectors().get(index);
    }

    /** Whether the vectors hold other rows than the wanted ones. */
    boolean readsGaps() {
        return readsGaps;
    }

    /** Where the wanted rows are in the vectors. */
    RoaringBitmap indexes() {
        return readsGaps
                ? RoaringBitmap.addOffset(wanted, -(long) wanted.first())
                : RoaringBitmap.bitmapOfRange(0, wanted.getLongCardinality());
    }

    @Override
    public void close() {
        if (batch != null) {
            batch.close();
        }
    }
}
