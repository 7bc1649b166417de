package dev.sarissa.internal.interchange;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.ImportOptions;
import dev.sarissa.ImportReport;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.Table;
import dev.sarissa.fuzz.Sandbox;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.testing.Longs;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.lance.Dataset;

class LegacyImportTest {
    @RegisterExtension
    final Stock stock = new Stock();

    @TempDir
    Path directory;

    private Path source() {
        return directory.resolve("a dataset.lance");
    }

    private Path location() {
        return directory.resolve("table");
    }

    private ImportReport run(ImportOptions options) {
        return stock.session.importTable(location().toString(), source().toString(), options);
    }

    private static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.sorted().toList();
        }
    }

    @Test
    void legacyFilesAreOnlyCopied() throws IOException {
        Dataset dataset = stock.write(
                source(), stock.longs(50, "id", "gone", "a b"), settings -> settings.dataStorageVersion("0.1"));
        dataset.dropColumns(List.of("gone"));
        dataset.delete("id = 3 OR id BETWEEN 20 AND 40");
        List<List<Object>> rows = Stock.rows(dataset);
        assertThatThrownBy(() -> run(ImportOptions.defaults()))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("legacy format 0.1", "--copy");

        Table table = run(ImportOptions.defaults().withCopy(true)).table();

        Files.move(source(), directory.resolve("moved"));
        assertThat(Stock.rows(table.latest())).hasSize(28).isEqualTo(rows);
        assertThat(Longs.values(table.latest().scan().select(Scan.ROW_ID).where("id IN (4, 41)")))
                .containsExactly(Fragment.address(0, 4), Fragment.address(2, 1));
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void aDatasetThatLanceCannotReachIsDownloadedForIt() throws IOException {
        Dataset dataset = stock.write(source(), stock.longs(50, "id"), settings -> settings.dataStorageVersion("0.1"));
        dataset.delete("id = 3");
        SortedMap<String, byte[]> objects = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(source())) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                objects.put("dataset/" + source().relativize(file), Files.readAllBytes(file));
            }
        }

        try (Sandbox remote = new Sandbox(objects)) {
            ImportReport report = remote.session()
                    .importTable(
                            "memory://table",
                            "memory://dataset",
                            ImportOptions.defaults().withCopy(true));

            assertThat(Stock.rows(report.table().latest())).hasSize(49).isEqualTo(Stock.rows(dataset));
        }
    }

    @Test
    void aDamagedLegacyFileIsNamedAndLeavesNothing() throws IOException {
        stock.write(source(), stock.longs(60, "id"), settings -> settings.dataStorageVersion("0.1"));
        List<LanceFragment> fragments = new ArrayList<>();
        ManifestFile.latest(new LocalStore(source())).orElseThrow().fragments().forEachRemaining(fragments::add);
        Path last =
                source().resolve("data").resolve(fragments.get(2).getFiles(0).getPath());
        Files.write(last, Arrays.copyOf(Files.readAllBytes(last), 100));

        assertThatThrownBy(() -> run(ImportOptions.defaults().withCopy(true)))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(last + " is damaged");
        assertThat(files(location().resolve("data"))).isEmpty();
    }

    /** The file starts with the text, and then has the position of each value. Lance allocates up to the last one. */
    @Test
    void damageOnWhichLanceAbortsIsAnErrorToo() throws IOException {
        List<Field> fields = List.of(Field.notNullable("text", ArrowType.Utf8.INSTANCE));
        stock.write(source(), stock.random(1, fields, 20), settings -> settings.dataStorageVersion("0.1"));
        Path file = files(source().resolve("data")).get(0);
        byte[] bytes = Files.readAllBytes(file);
        int last = new String(bytes, StandardCharsets.ISO_8859_1).indexOf(0) + 20 * Long.BYTES;
        Arrays.fill(bytes, last, last + Long.BYTES, (byte) 0x7f);
        Files.write(file, bytes);

        assertThatThrownBy(() -> run(ImportOptions.defaults().withCopy(true)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(file.toString(), "may be damaged", "memory allocation");
        assertThat(files(location().resolve("data"))).isEmpty();
    }
}
