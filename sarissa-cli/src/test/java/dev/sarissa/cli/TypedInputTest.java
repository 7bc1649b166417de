package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.input.Destination;
import dev.sarissa.sql.input.InputOptions;
import dev.sarissa.sql.input.Inputs;
import dev.sarissa.sql.input.Load;
import dev.sarissa.sql.output.OutputFormat;
import dev.sarissa.sql.output.RowOutput;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypedInputTest {
    private static final String TYPES =
            "b BOOLEAN, i TINYINT, u UBIGINT, h FLOAT16, f FLOAT, d DECIMAL(10,2), s LARGE_VARCHAR, x BLOB, "
                    + "day DATE, t TIME_MS, tn TIME_NS, at TIMESTAMP_S, ns TIMESTAMPTZ_NS, v FLOAT[2], l INTEGER[][], o STRUCT(a VARCHAR, d DURATION_NS), "
                    + "m MAP(VARCHAR, INTEGER[]), by_day MAP(DATE, DURATION), id UUID";
    private static final String ROWS = """
            {"b": true, "i": -128, "u": 18446744073709551615, "h": 1.5, "f": 0.1, "d": 1.25, "s": "ü", "x": "AAE=", \
            "day": "1960-01-31", "t": "10:00:00.123", "tn": "10:00:00.123456789", "at": "2024-01-31T10:00:00", \
            "ns": "2024-01-31T10:00:00.123456789Z", "v": [1, 2], "l": [[1], null, []], "o": {"a": "z", "d": "PT0.000000001S"}, \
            "m": {"a": [1], "b": null}, "by_day": {"2024-01-31": "PT1S"}, "id": "00112233-4455-6677-8899-aabbccddeeff"}
            {}
            """;

    @TempDir
    Path dir;

    private Path write(String name, String columns, String json) throws IOException {
        Path file = dir.resolve(name);
        InputStream content = new ByteArrayInputStream(json.getBytes(UTF_8));
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader rows = Inputs.open(
                        List.of("-"),
                        content,
                        new Load(
                                new InputOptions(),
                                Destination.rowsOf(LoadedRows.schema(columns)),
                                warning -> {},
                                allocator))) {
            RowOutput writer = new RowOutput(rows, allocator, false, false);
            if (name.endsWith(".arrows")) {
                try (OutputStream out = Files.newOutputStream(file)) {
                    writer.toStream(OutputFormat.ARROW, out);
                }
            } else {
                writer.toFile(OutputFormat.ofFile(file), file);
            }
        }
        return file;
    }

    @ParameterizedTest
    @ValueSource(strings = {"it's [a] *.parquet", "a.arrow", "a.arrows"})
    void keepsTypesAndValues(String name) throws IOException {
        Path file = write(name, TYPES, ROWS);
        assertThat(LoadedRows.files(file)).isEqualTo(LoadedRows.into(TYPES, ROWS));
        assertThat(LoadedRows.bytes(Files.readAllBytes(file))).isEqualTo(LoadedRows.into(TYPES, ROWS));
    }

    @Test
    void aParquetFileLoadsWhenTheArrowTypesInItsFooterClaimGigabytes() throws IOException {
        Path file = write("a.parquet", "s LARGE_VARCHAR", "{\"s\": \"x\"}");
        String sound = Files.readString(file, ISO_8859_1);
        // The Base64 of a message's mark, and then of a length of 2^31 - 1.
        Files.writeString(file, sound.replaceFirst("/////.{7}", "/////////38A"), ISO_8859_1);

        assertThat(LoadedRows.files(file)).isEqualTo(LoadedRows.into("s VARCHAR", "{\"s\": \"x\"}"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.csv", "a.jsonl"})
    void textOutputReadsBackIntoTheSameTypes(String name) throws IOException {
        String text = Files.readString(write(name, TYPES, ROWS));
        assertThat(LoadedRows.into(TYPES, text, "--keep-empty-rows")).isEqualTo(LoadedRows.into(TYPES, ROWS));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.parquet", "a.arrow", "a.arrows"})
    void refusesATruncatedFile(String name) throws IOException {
        byte[] whole = Files.readAllBytes(write(name, TYPES, ROWS));
        for (int length : new int[] {whole.length - 8, whole.length / 2, 20}) {
            Path cut = Files.write(dir.resolve("cut-" + name), Arrays.copyOf(whole, length));
            assertThatThrownBy(() -> LoadedRows.files(cut))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("cut-");
        }
    }

    @Test
    void widensOnlyWithoutLoss() throws IOException {
        Path file = write("a.parquet", "n BIGINT, x DOUBLE", "{\"n\": 9007199254740993, \"x\": 0.1}");
        InputStream none = InputStream.nullInputStream();
        assertThat(LoadedRows.of(LoadedRows.schema("x DOUBLE, n DECIMAL(20,1)"), none, file)
                        .rows())
                .containsExactly("[0.1,9007199254740993.0]");
        for (String table : List.of(
                "n INTEGER, x DOUBLE",
                "n DOUBLE, x DOUBLE",
                "n BIGINT, x FLOAT",
                "n BIGINT, x BIGINT",
                "n VARCHAR, x DOUBLE")) {
            assertThatThrownBy(() -> LoadedRows.of(LoadedRows.schema(table), none, file), table)
                    .isInstanceOf(InvalidInputException.class);
        }
        assertThat(LoadedRows.of(LoadedRows.schema("n BIGINT, x FLOAT"), none, file, "--type", "x=FLOAT")
                        .rows())
                .containsExactly("[9007199254740993,0.1]");
    }

    @Test
    void unitesTheFilesOfAFolderOrGlob() throws IOException {
        write("1.parquet", "n INTEGER, s VARCHAR", "{\"n\": 1, \"s\": \"a\"}");
        Files.writeString(Files.createDirectory(dir.resolve("more")).resolve("2.csv"), "N,extra\n2.5,true\n");
        Files.writeString(dir.resolve("_SUCCESS"), "");
        Files.writeString(dir.resolve("notes.txt"), "hello");

        LoadedRows folder = LoadedRows.files(dir);
        assertThat(folder.types()).isEqualTo("n DOUBLE, s VARCHAR, extra BOOLEAN");
        assertThat(folder.rows()).containsExactly("[1.0,'a',null]", "[2.5,null,true]");
        assertThat(folder.warnings()).singleElement().asString().contains("notes.txt");
        assertThat(LoadedRows.files(dir + "/**/[12].*").rows()).isEqualTo(folder.rows());
        assertThatThrownBy(() -> LoadedRows.files(dir + "/*.csv")).hasMessageContaining("There is no file");
    }

    @Test
    void decodesDictionaries() throws IOException {
        DictionaryEncoding encoding = new DictionaryEncoding(1, false, null);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        try (BufferAllocator allocator = new RootAllocator();
                VarCharVector words = new VarCharVector("words", allocator);
                IntVector codes =
                        new IntVector("lang", new FieldType(true, encoding.getIndexType(), encoding), allocator)) {
            words.setSafe(0, "de".getBytes(UTF_8));
            words.setValueCount(1);
            codes.setSafe(1, 0);
            codes.setValueCount(2);
            DictionaryProvider dictionaries =
                    new DictionaryProvider.MapDictionaryProvider(new Dictionary(words, encoding));
            try (ArrowWriter writer = new ArrowStreamWriter(VectorSchemaRoot.of(codes), dictionaries, stream)) {
                writer.writeBatch();
            }
        }
        assertThat(LoadedRows.bytes(stream.toByteArray()))
                .isEqualTo(new LoadedRows("lang VARCHAR", List.of("[null]", "['de']"), List.of()));
    }

    @Test
    void aDecimalIsRoundedToAFloatOnlyIfDeclared() throws IOException {
        Path file = write("a.arrow", "x DECIMAL(10,2)", "{\"x\": 1234567.89}");
        InputStream none = InputStream.nullInputStream();
        assertThatThrownBy(() -> LoadedRows.of(LoadedRows.schema("x FLOAT"), none, file))
                .hasMessageContainingAll("1234567.89", "--type 'x=FLOAT'");
        assertThat(LoadedRows.of(LoadedRows.schema("x FLOAT"), none, file, "--type", "x=FLOAT")
                        .rows())
                .containsExactly("[1234567.9]");
    }

    @Test
    void aMapIsAnObjectUnlessThatWouldLoseEntries() throws IOException {
        String rows = """
                {"m": {"1": "a", "2": null}}
                {"m": [{"key": 1, "value": "a"}, {"key": 1, "value": "b"}]}
                """;
        assertThat(Files.readString(write("a.jsonl", "m MAP(INTEGER, VARCHAR)", rows)))
                .isEqualTo(rows.replace(" ", ""));
        assertThatThrownBy(() -> LoadedRows.into("m MAP(INTEGER, VARCHAR)", "{\"m\": {\"x\": \"a\"}}"))
                .hasMessageContaining("'x' is not of type INTEGER");
    }

    @Test
    void mapsStillLoadIntoListsOfKeysAndValues() throws IOException {
        Path file = write("a.parquet", "m MAP(VARCHAR, BIGINT)", "{\"m\": {\"a\": 1}}\n{\"m\": {\"b\": 300}}");
        InputStream none = InputStream.nullInputStream();
        assertThat(LoadedRows.of(LoadedRows.schema("m STRUCT(key VARCHAR, value INTEGER)[]"), none, file)
                        .rows())
                .containsExactly("[[{'key':'a','value':1}]]", "[[{'key':'b','value':300}]]");
        assertThatThrownBy(() -> LoadedRows.of(LoadedRows.schema("m MAP(VARCHAR, TINYINT)"), none, file))
                .hasMessageContainingAll("row 1", "column 'm'", "300 does not fit TINYINT");
    }
}
