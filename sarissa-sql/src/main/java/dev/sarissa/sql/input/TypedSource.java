package dev.sarissa.sql.input;

import dev.sarissa.sql.internal.ParquetFiles;
import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.Pieces;
import dev.sarissa.sql.value.Spelling;
import dev.sarissa.sql.value.ValueSetter;
import dev.sarissa.types.PlainTypes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.commons.io.function.IOSupplier;

/** A Parquet or Arrow file. */
record TypedSource(InputFile file, List<Field> fields, IOSupplier<ArrowReader> opener, Spelling spelling)
        implements InputSource {

    static TypedSource parquet(InputFile file, ParquetFiles parquet, Spelling spelling) throws IOException {
        ParquetFiles.Contents contents = parquet.inspect(file.path());
        return new TypedSource(file, contents.schema().getFields(), () -> parquet.read(contents), spelling);
    }

    static TypedSource arrow(InputFile file, BufferAllocator allocator, Spelling spelling) throws IOException {
        IOSupplier<ArrowReader> opener = () -> file.isArrowFile()
                ? new ArrowFileReader(FileChannel.open(file.path()), allocator, new ArrowCodecs())
                : new ArrowStreamReader(file.open(), allocator, new ArrowCodecs());
        try (ArrowReader reader = opener.get()) {
            List<Field> fields = reader.getVectorSchemaRoot().getSchema().getFields().stream()
                    .map(field -> PlainTypes.of(field, reader))
                    .toList();
            if (reader instanceof ArrowStreamReader) {
                checkEnd(file);
            }
            return new TypedSource(file, fields, opener, spelling);
        }
    }

    /** Arrow's reader takes a stream that is cut between two messages for a whole one. */
    private static void checkEnd(InputFile file) throws IOException {
        try (RandomAccessFile stream = new RandomAccessFile(file.path().toFile(), "r")) {
            stream.seek(stream.length() - Long.BYTES);
            if (stream.readLong() != 0xffffffff_00000000L) {
                throw new IOException("the Arrow stream has no end marker, so its writer did not finish");
            }
        }
    }

    @Override
    public List<Column> columns() {
        return IntStream.range(0, fields.size())
                .mapToObj(i -> new Column(fields.get(i), i, null, 0))
                .toList();
    }

    @Override
    public String placeOf(long row) {
        return "row %d (counting from 0)".formatted(row);
    }

    @Override
    public Pass open(List<Target> targets) throws IOException {
        ArrowReader reader = opener.get();
        Pieces pieces = new Pieces(reader);
        return new Pass(() -> copy(pieces, targets), reader::close);
    }

    private int copy(Pieces pieces, List<Target> targets) throws IOException {
        int rows = pieces.next();
        for (Target target : rows == 0 ? List.<Target>of() : targets) {
            try {
                pieces.copy(target.source().position(), target.vector(), new ValueSetter(spelling, target.declared()));
            } catch (BadValueException e) {
                throw file.error("in %s, %s".formatted(placeOf(pieces.rowOf(e)), target.explain(e)));
            }
        }
        return rows;
    }
}
