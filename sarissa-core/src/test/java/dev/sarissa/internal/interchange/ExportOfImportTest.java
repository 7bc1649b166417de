package dev.sarissa.internal.interchange;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.ImportOptions;
import dev.sarissa.Job;
import dev.sarissa.Table;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.SampleFields;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;

/** Which files an export of an imported table points at, and which it writes. */
class ExportOfImportTest {
    private static final Field NUMBER = SampleFields.of(SampleFields.INT);
    private static final Field TEXTS = SampleFields.list(SampleFields.of(SampleFields.STRING));

    @RegisterExtension
    final Stock stock = new Stock();

    @TempDir
    Path directory;

    private Path out() {
        return directory.resolve("out");
    }

    /** Two fragments with a list and a struct, of which the first field and the column before it are dropped. */
    private Table imported(String fileVersion) {
        Field struct = SampleFields.required(SampleFields.named("s", SampleFields.struct(NUMBER, TEXTS, NUMBER)));
        List<Field> fields = List.of(SampleFields.named("l", SampleFields.list(TEXTS)), Longs.field("gone"), struct);
        Path source = directory.resolve("source");
        Dataset dataset = stock.write(
                source, stock.random(1, fields, 0, 40), settings -> settings.dataStorageVersion(fileVersion));
        dataset.dropColumns(List.of("gone", "s." + struct.getChildren().get(0).getName()));
        dataset.delete("id = 3");
        return stock.session
                .importTable(directory.resolve("table").toString(), source.toString(), ImportOptions.defaults())
                .table();
    }

    private void backfill(Table table, Field column) {
        Job job = table.job("fill").reads("id").writes(column).begin();
        job.run(input -> stock.random(2, List.of(column), input.getRowCount()));
        table.publish(job);
    }

    private ManifestFile manifest() {
        return ManifestFile.latest(new LocalStore(out())).orElseThrow();
    }

    private Set<String> fileVersions() {
        Set<String> versions = new TreeSet<>();
        manifest()
                .fragments()
                .forEachRemaining(
                        fragment -> fragment.getFilesList().forEach(file -> versions.add("2." + file.getMinor())));
        return versions;
    }

    private boolean isMixed() {
        return (manifest().manifest().getReaderFlags() & ReaderFlags.MIXED_VERSIONS) != 0;
    }

    private ExportReport export(Table table) {
        return table.export(out().toString(), ExportOptions.defaults());
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.0", "2.1", "2.2"})
    void anUntouchedImportWritesOnlyMetadata(String fileVersion) {
        Table table = imported(fileVersion);
        table.renameColumn("s", "renamed");

        ExportReport report = export(table);

        assertThat(report.warnings()).isEmpty();
        assertThat(out().resolve("data")).doesNotExist();
        assertThat(fileVersions()).containsExactly(fileVersion);
        assertThat(Stock.rows(stock.open(out()))).isEqualTo(Stock.rows(table.latest()));
        assertThat(stock.append(out(), stock.random(3, table.latest().schema().getFields(), 2))
                        .countRows())
                .isEqualTo(41);
    }

    @Test
    void aNewColumnBesideNewerFilesSetsTheFlagOfMixedVersionsForGood() throws IOException {
        Table table = imported("2.2");
        backfill(table, Longs.field("n"));

        ExportReport report = export(table);

        // The job gave no value to the deleted row, so the new column of its fragment is not whole.
        assertThat(report.filesWritten()).isEqualTo(1);
        assertThat(report.warnings()).singleElement().asString().contains("files of several versions");
        assertThat(fileVersions()).containsExactly("2.1", "2.2");
        assertThat(isMixed()).isTrue();
        table.export(out().toString(), ExportOptions.defaults().withCopy(true));
        assertThat(fileVersions()).containsExactly("2.1");
        assertThat(isMixed()).isTrue();
        assertThat(Stock.rows(stock.keep(stock.openMixed(out()).checkoutVersion(1))))
                .isEqualTo(Stock.rows(table.latest()));
    }

    @Test
    void theSmallerPartIsRewrittenBesideOlderFiles() throws IOException {
        Table table = imported("2.0");
        backfill(table, Longs.field("n"));

        assertThat(export(table).filesWritten()).isEqualTo(2);
        assertThat(fileVersions()).containsExactly("2.0");
        assertThat(Stock.rows(stock.open(out()))).isEqualTo(Stock.rows(table.latest()));

        List<Field> columns = table.latest().schema().getFields();
        try (ArrowReader rows = Longs.reader(stock.random(4, columns, 2000), stock.session.allocator())) {
            table.append(rows);
        }

        assertThat(export(table).filesWritten()).isEqualTo(2);
        assertThat(fileVersions()).containsExactly("2.1");
        assertThat(isMixed()).isFalse();
        assertThat(Stock.rows(stock.open(out()))).isEqualTo(Stock.rows(table.latest()));
    }

    @Test
    void olderFilesAreRewrittenForAColumnThatTheirVersionCannotHold() {
        Table table = imported("2.0");
        backfill(table, SampleFields.named("n", SampleFields.struct(NUMBER)));

        export(table);

        assertThat(fileVersions()).containsExactly("2.1");
        assertThat(isMixed()).isFalse();
        assertThat(Stock.rows(stock.open(out()))).isEqualTo(Stock.rows(table.latest()));
    }
}
