package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.sql.input.Destination;
import dev.sarissa.sql.input.InputOptions;
import dev.sarissa.sql.input.Inputs;
import dev.sarissa.sql.input.Load;
import dev.sarissa.sql.value.JsonValues;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.ValueGetter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Loads files as the commands do, and keeps what came out. */
record LoadedRows(String types, List<String> rows, List<String> warnings) {
    /** Takes options and files as on a command line. */
    static LoadedRows of(@Nullable Schema table, InputStream stdin, Object... arguments) throws IOException {
        InputOptions flags = new InputOptions();
        CommandLine parser =
                new CommandLine(flags).setUnmatchedArgumentsAllowed(true).setCaseInsensitiveEnumValuesAllowed(true);
        List<String> files = parser.parseArgs(
                        Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new))
                .unmatched();
        List<String> warnings = new ArrayList<>();
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader reader = Inputs.open(
                        files, stdin, new Load(flags, Destination.rowsOf(table), warnings::add, allocator))) {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            List<String> rows = new ArrayList<>();
            while (reader.loadNextBatch()) {
                for (int row = 0; row < batch.getRowCount(); row++) {
                    rows.add(JsonValues.text(new ArrayList<>(ValueGetter.members(batch.getFieldVectors(), row)
                                    .values()))
                            .replace('"', '\''));
                }
            }
            String types = batch.getSchema().getFields().stream()
                    .map(field -> field.getName() + " " + SqlTypes.name(field))
                    .collect(Collectors.joining(", "));
            return new LoadedRows(types, rows, warnings);
        }
    }

    static LoadedRows files(Object... arguments) throws IOException {
        return of(null, InputStream.nullInputStream(), arguments);
    }

    static LoadedRows bytes(byte[] content, Object... options) throws IOException {
        return of(
                null,
                new ByteArrayInputStream(content),
                Stream.concat(Stream.of("-"), Stream.of(options)).toArray());
    }

    static LoadedRows text(String content, Object... options) throws IOException {
        return bytes(content.getBytes(UTF_8), options);
    }

    /** Loads text for a table whose columns are written as in SQL. */
    static LoadedRows into(String columns, String content, Object... options) throws IOException {
        return of(
                schema(columns),
                new ByteArrayInputStream(content.getBytes(UTF_8)),
                Stream.concat(Stream.of("-"), Stream.of(options)).toArray());
    }

    static Schema schema(String columns) {
        return new Schema(SqlTypes.parse("row", "STRUCT(" + columns + ")").getChildren());
    }
}
