package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files as other tools write them. Those among the resources are from pyarrow 19, with no Arrow types in a Parquet footer. */
class ForeignInputTest {
    private static final Path FILES = Path.of("src/test/resources/input");

    @TempDir
    Path dir;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            int96-nanoseconds | n BIGINT, t TIMESTAMP_NS | [1,'2023-11-14T22:13:20.123456789']
            int96-nested      | l TIMESTAMP_NS[]         | [['1969-12-31T23:59:59.999999999']]
            int96-far         | t TIMESTAMP              | ['9999-12-31T00:00:00']
            case-twins        | a BIGINT, A BIGINT, A_1 BIGINT, l STRUCT(x BIGINT, X BIGINT)[] | [1,2,3,[{'x':4,'X':5}]]
            """)
    void keepsNamesAndValues(String name, String types, String row) throws IOException {
        LoadedRows loaded = LoadedRows.files(FILES.resolve(name + ".parquet"));
        assertThat(loaded.types()).isEqualTo(types);
        assertThat(loaded.rows()).first().isEqualTo(row);
    }

    @ParameterizedTest
    @CsvSource({"int96-both, until, nanoseconds", "split-float16, h, BYTE_STREAM_SPLIT"})
    void aRefusalNamesTheColumnAndTheCause(String name, String column, String cause) {
        assertThatThrownBy(() -> LoadedRows.files(FILES.resolve(name + ".parquet")))
                .hasMessageContainingAll("'" + column + "'", cause);
    }

    @Test
    void aDamagedFirstPageIsRefusedWithItsCause() throws IOException {
        byte[] file = Files.readAllBytes(FILES.resolve("case-twins.parquet"));
        Arrays.fill(file, 5, 20, (byte) -1);
        assertThatThrownBy(() -> LoadedRows.bytes(file)).hasMessageContaining("int over 10 bytes");
    }

    @Test
    void refusesAMapWithNoValues() throws IOException {
        List<SchemaElement> schema = List.of(
                new SchemaElement("schema").setNum_children(1),
                new SchemaElement("m").setNum_children(1).setConverted_type(ConvertedType.MAP),
                new SchemaElement("key_value").setNum_children(1),
                new SchemaElement("key").setType(Type.INT32));
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write("PAR1".getBytes(UTF_8));
        Util.writeFileMetaData(new FileMetaData(1, schema, 0, List.of()), file);
        file.write(new byte[] {(byte) (file.size() - 4), 0, 0, 0, 'P', 'A', 'R', '1'});
        assertThatThrownBy(() -> LoadedRows.bytes(file.toByteArray())).hasMessageContainingAll("'m'", "no values");
    }

    @Test
    void readsLz4BlocksThatReferToEarlierOnes() throws IOException {
        Path file = FILES.resolve("linked-lz4.arrow");
        assertThat(LoadedRows.files(file).rows()).containsExactly("['" + "abc".repeat(50_000) + "']");

        byte[] damaged = Files.readAllBytes(file);
        damaged[new String(damaged, ISO_8859_1).indexOf("abc") + 3] = 9;
        assertThatThrownBy(() -> LoadedRows.bytes(damaged)).hasMessageContaining("LZ4 data is damaged");
    }

    @Test
    void foldersOfKeysAndValuesBecomeColumns() throws IOException {
        Path far = FILES.resolve("int96-far.parquet");
        Files.copy(far, folder("lang=de/year=2024/month=01").resolve("a.parquet"));
        Files.copy(
                far,
                folder("lang=x%2Fy+z/year=__HIVE_DEFAULT_PARTITION__/month=10").resolve("a.parquet"));
        Files.writeString(folder("lang=y/year=7/month=2").resolve("a.csv"), "lang\nown\n");
        LoadedRows loaded = LoadedRows.files(dir);
        assertThat(loaded.types()).isEqualTo("t TIMESTAMP, lang VARCHAR, year BIGINT, month VARCHAR");
        assertThat(loaded.rows())
                .containsExactly(
                        "['9999-12-31T00:00:00','de',2024,'01']",
                        "['9999-12-31T00:00:00','x/y+z',null,'10']",
                        "[null,'own',7,'2']");
        assertThat(LoadedRows.files(dir + "/**/a.*")).isEqualTo(loaded);
        assertThat(LoadedRows.files(dir.resolve("lang=de/year=2024")).types()).isEqualTo("t TIMESTAMP, month VARCHAR");

        Schema table = LoadedRows.schema("t TIMESTAMP, lang VARCHAR, year VARCHAR, month VARCHAR");
        assertThat(LoadedRows.of(table, InputStream.nullInputStream(), dir).rows())
                .last()
                .isEqualTo("[null,'own','7','2']");
    }

    @Test
    void theDeepestOfTwoFoldersWithOneKeyGivesTheValue() throws IOException {
        Files.writeString(folder("run=1/run=2").resolve("a.csv"), "word\nx\n");
        assertThat(LoadedRows.files(dir).rows()).containsExactly("['x',2]");
    }

    private Path folder(String name) throws IOException {
        return Files.createDirectories(dir.resolve(name));
    }
}
