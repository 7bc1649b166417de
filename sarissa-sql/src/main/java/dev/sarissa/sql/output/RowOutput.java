package dev.sarissa.sql.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.internal.ParquetFiles;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.JsonValues;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.ValueGetter;
import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Streams a reader's rows in one of the output formats. Each method returns the number of rows. */
public record RowOutput(ArrowReader rows, BufferAllocator allocator, boolean toTerminal, boolean defusesFormulas) {
    private static final int TERMINAL_CELL_MAX = 60;
    private static final String FORMULA_STARTS = "=+-@\t\r";

    /** Writes a file that appears whole or not at all. A device or pipe is written in place. */
    public long toFile(OutputFormat format, Path file) throws IOException {
        if (Files.isDirectory(file) || !Files.isDirectory(file.toAbsolutePath().resolveSibling("."))) {
            throw new InvalidInputException(
                    "Cannot write '%s'. Give --output the name of a file in a folder that exists.".formatted(file));
        }
        if (Files.exists(file) && (!Files.isRegularFile(file) || file.startsWith("/dev/fd"))) {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file, StandardOpenOption.APPEND))) {
                return write(format, out, true);
            }
        }
        Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
        Path draft = Files.createFile(target.resolveSibling(".sarissa-" + UUID.randomUUID() + ".tmp"));
        draft.toFile().deleteOnExit();
        try {
            if (Files.exists(target)) {
                Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
            }
            long count;
            try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
                count = format == OutputFormat.PARQUET
                        ? parquet(draft)
                        : write(format, new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16), true);
                channel.force(true);
            }
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            return count;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Writes to a stream, and leaves it open. Arrow is then in its stream format. */
    public long toStream(OutputFormat format, OutputStream out) throws IOException {
        return write(format, out, false);
    }

    /** Writes each row as an object in an array that the caller has started. */
    public long toJson(JsonGenerator json) throws IOException {
        return forEachRow((vectors, row) -> JsonValues.write(json, ValueGetter.members(vectors, row)));
    }

    private long write(OutputFormat format, OutputStream out, boolean isFile) throws IOException {
        Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16);
        long count = switch (format) {
            case TABLE -> table(text);
            case CSV -> csv(text);
            case JSONL -> jsonLines(text);
            case ARROW -> arrow(out, isFile);
            case PARQUET -> parquet(out);
        };
        text.flush();
        return count;
    }

    private long table(Writer out) throws IOException {
        Schema schema = rows.getVectorSchemaRoot().getSchema();
        List<Field> fields = schema.getFields();
        Grid grid = new Grid(out, Fields.names(schema))
                .alignRight(IntStream.range(0, fields.size())
                        .filter(i -> Kind.of(fields.get(i)).isNumber())
                        .toArray());
        long count = forEachRow((vectors, row) -> {
            List<String> cells = new ArrayList<>();
            for (FieldVector vector : vectors) {
                Object value = ValueGetter.get(vector, row);
                String text = value == null ? "NULL" : Texts.of(value);
                cells.add(toTerminal ? Texts.shorten(text, TERMINAL_CELL_MAX) : text);
            }
            grid.row(cells);
        });
        grid.finish();
        return count;
    }

    private long csv(Writer out) throws IOException {
        out.write(Fields.names(rows.getVectorSchemaRoot().getSchema()).stream()
                .map(this::csvField)
                .collect(Collectors.joining(",", "", "\n")));
        return forEachRow((vectors, row) -> {
            for (int i = 0; i < vectors.size(); i++) {
                Object value = ValueGetter.get(vectors.get(i), row);
                // A row of one empty field would be a blank line, which readers skip.
                out.write(value != null ? csvField(value) : vectors.size() == 1 ? "\"\"" : "");
                out.write(i + 1 < vectors.size() ? ',' : '\n');
            }
        });
    }

    private String csvField(Object value) {
        String text = Texts.of(value);
        if (value instanceof Number) {
            return text;
        }
        if (defusesFormulas && value instanceof String && isFormula(text)) {
            text = "'" + text;
        }
        if (toTerminal) {
            text = Texts.printable(text);
        }
        boolean quoted = text.isEmpty();
        for (int i = 0; i < text.length() && !quoted; i++) {
            quoted = ",;\"\t\r\n".indexOf(text.charAt(i)) >= 0;
        }
        return quoted ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }

    private static boolean isFormula(String text) {
        return Stream.of(text, text.stripLeading())
                .anyMatch(start -> !start.isEmpty() && FORMULA_STARTS.indexOf(start.charAt(0)) >= 0);
    }

    private long jsonLines(Writer out) throws IOException {
        try (JsonGenerator json = JsonValues.generator(out)) {
            return forEachRow((vectors, row) -> {
                JsonValues.write(json, ValueGetter.members(vectors, row));
                json.writeRaw('\n');
            });
        }
    }

    private long arrow(OutputStream out, boolean isFile) throws IOException {
        VectorSchemaRoot batch = rows.getVectorSchemaRoot();
        // Closing the writer would close the stream, and mark the rows of a failed scan as complete.
        ArrowWriter writer = isFile
                ? new ArrowFileWriter(batch, rows, Channels.newChannel(out))
                : new ArrowStreamWriter(batch, rows, out);
        writer.start();
        long count = 0;
        while (rows.loadNextBatch()) {
            writer.writeBatch();
            count += batch.getRowCount();
        }
        writer.end();
        return count;
    }

    private long parquet(OutputStream out) throws IOException {
        Path draft = Files.createTempFile("sarissa-", ".parquet");
        draft.toFile().deleteOnExit();
        try {
            long count = parquet(draft);
            Files.copy(draft, out);
            return count;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private long parquet(Path file) throws IOException {
        try (ParquetFiles parquet = new ParquetFiles(allocator)) {
            return parquet.write(rows, file);
        }
    }

    private long forEachRow(RowAction action) throws IOException {
        long count = 0;
        while (rows.loadNextBatch()) {
            VectorSchemaRoot batch = rows.getVectorSchemaRoot();
            List<FieldVector> vectors = batch.getFieldVectors();
            for (int row = 0; row < batch.getRowCount(); row++) {
                action.accept(vectors, row);
            }
            count += batch.getRowCount();
        }
        return count;
    }

    private interface RowAction {
        void accept(List<FieldVector> vectors, int row) throws IOException;
    }
}
