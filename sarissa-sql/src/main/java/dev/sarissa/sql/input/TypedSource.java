package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.internal.DuckDb;
import dev.sarissa.sql.internal.ParquetFiles;
import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.Conversions;
import dev.sarissa.sql.value.ValueSetter;
import dev.sarissa.types.BatchCheck;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.types.RowBytes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** A Parquet file, or an Arrow file if {@code parquet} is null. */
record TypedSource(InputFile file, List<Column> columns, ParquetFiles.@Nullable Contents parquet)
        implements InputSource {
    static TypedSource parquet(InputFile file) throws IOException, SQLException {
        ParquetFiles.Contents contents = file.load().parquet().inspect(file.path());
        return new TypedSource(file, columns(contents.fields()), contents);
    }

    static TypedSource arrow(InputFile file) throws IOException {
        try (ArrowReader reader = openArrow(file);
                RandomAccessFile bytes = new RandomAccessFile(file.path().toFile(), "r")) {
            Schema schema = PlainTypes.of(reader.getVectorSchemaRoot().getSchema(), reader);
            // Arrow's reader takes a stream that is cut between two messages for a whole one.
            bytes.seek(bytes.length() - Long.BYTES);
            if (reader instanceof ArrowStreamReader && bytes.readLong() != 0xffffffff_00000000L) {
                throw new IOException("the Arrow stream has no end marker, so its writer did not finish");
            }
            return new TypedSource(file, columns(schema.getFields()), null);
        }
    }

    private static ArrowReader openArrow(InputFile file) throws IOException {
        return file.isArrowFile()
                ? new ArrowFileReader(FileChannel.open(file.path()), file.load().allocator, new ArrowCodecs())
                : new ArrowStreamReader(file.open(), file.load().allocator, new ArrowCodecs());
    }

    private static List<Column> columns(List<Field> fields) {
        return IntStream.range(0, fields.size())
                .mapToObj(i -> new Column(fields.get(i), i, null, 0))
                .toList();
    }

    @Override
    public String placeOf(long row) {
        return "row %d (counting from 0)".formatted(row);
    }

    @Override
    public Pass open(List<Target> targets) throws IOException, SQLException {
        DuckDb.Result query = parquet == null ? null : file.load().parquet().read(parquet);
        ArrowReader reader = query == null ? openArrow(file) : query.rows();
        Pieces pieces = new Pieces();
        return new Pass(() -> pieces.next(reader, targets), query == null ? reader::close : query::close);
    }

    /** Copies a reader's rows to the targets, in checked pieces of a bounded size. */
    private final class Pieces {
        private @Nullable RowBytes sizes;
        private long rowsBefore;
        private int start;

        int next(ArrowReader reader, List<Target> targets) throws IOException {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            while (sizes == null || start == batch.getRowCount()) {
                rowsBefore += start;
                start = 0;
                if (!reader.loadNextBatch()) {
                    if (parquet != null && parquet.rows() != rowsBefore) {
                        throw new IOException("it does not hold the number of rows that its footer gives");
                    }
                    return 0;
                }
                try {
                    BatchCheck.check(batch, reader);
                } catch (InvalidInputException e) {
                    throw new IOException(e.getMessage(), e);
                }
                sizes = new RowBytes(batch.getFieldVectors(), reader, 0);
            }
            int count = sizes.rowsWithin(start, batch.getRowCount() - start, RowBytes.BATCH_BYTES);
            for (Target target : targets) {
                try {
                    copy(batch.getVector(target.source().position()), start, count, reader, target);
                } catch (BadValueException e) {
                    throw file.error("in %s, %s", placeOf(rowsBefore + start + e.row()), target.explain(e));
                }
            }
            start += count;
            return count;
        }
    }

    private void copy(FieldVector found, int start, int count, ArrowReader reader, Target target) {
        ValueSetter writer = file.options().writer(target.declared());
        if (parquet == null) {
            Conversions.copy(found, start, count, reader, target.vector(), writer);
            return;
        }
        Field field = target.source().field();
        try (FieldVector restored = file.load().parquet().restore(found, start, count, field)) {
            Conversions.copy(restored, target.vector(), writer);
        }
    }
}
