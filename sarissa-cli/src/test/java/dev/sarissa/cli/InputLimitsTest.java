package dev.sarissa.cli;

import static dev.sarissa.testing.LimitsPage.assertRefused;
import static dev.sarissa.testing.LimitsPage.value;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The limits of docs/limits.md on the command's input files. */
class InputLimitsTest {
    @Test
    void csvField(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("open.csv");
        byte[] piece = "x".repeat(1 << 20).getBytes(UTF_8);
        try (OutputStream out = Files.newOutputStream(file)) {
            out.write("id,text\n1,\"".getBytes(UTF_8));
            for (long left = value("CSV field"); left >= 0; left -= piece.length) {
                out.write(piece);
            }
        }
        assertRefused("line 2: a field is longer than " + (value("CSV field") >> 20), () -> LoadedRows.files(file));
    }

    /** DuckDB writes no wider decimal, so the precision is raised in the footer, where it is a zigzag number. */
    @Test
    void parquetDecimal(@TempDir Path directory) throws IOException, SQLException {
        long max = value("Digits of a Parquet decimal");
        Path file = directory.resolve("wide.parquet");
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duck.createStatement()) {
            statement.execute("COPY (SELECT 7::DECIMAL(%d, 0) AS d) TO '%s'".formatted(max, file));
        }
        assertThat(LoadedRows.files(file).rows()).containsExactly("[7]");

        String scale = "\u0015\0\u0015";
        String widened =
                Files.readString(file, ISO_8859_1).replace(scale + (char) (2 * max), scale + (char) (2 * max + 2));
        Files.writeString(file, widened, ISO_8859_1);
        assertRefused("'d' has decimals of over " + max, () -> LoadedRows.files(file));
    }

    @Test
    void jsonKeys() throws IOException {
        long max = value("Keys of JSON rows");
        String object = LongStream.rangeClosed(0, max)
                .mapToObj(key -> "\"k" + key + "\": 1")
                .collect(joining(", ", "{", "}"));
        assertRefused("over " + max + " different keys", () -> LoadedRows.text(object));
        assertThat(LoadedRows.text("{\"inner\": " + object + "}").types()).isEqualTo("inner VARCHAR");
    }

    @Test
    void jsonNesting() {
        int max = (int) value("Nesting of JSON");
        String row = "{\"a\": " + "[".repeat(max) + "]".repeat(max) + "}";
        assertRefused("line 2", () -> LoadedRows.text("{}\n" + row));
        assertRefused(Integer.toString(max), () -> LoadedRows.text(row));
    }
}
