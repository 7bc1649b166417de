package dev.sarissa.internal.interchange;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.ConflictException;
import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.ImportOptions;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.NotFoundException;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.file.lance.LanceFormat;
import dev.sarissa.internal.storage.Stores;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.types.ColumnTypes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;
import org.lance.schema.ColumnAlteration;

class ExportTest {
    @RegisterExtension
    final Stock stock = new Stock();

    @TempDir
    Path directory;

    private Path out() {
        return directory.resolve("out #1.lance");
    }

    private Table create(VectorSchemaRoot batch) throws IOException {
        return stock.create(directory.resolve("100% t\u00e5ble #1"), batch, 20);
    }

    private ExportReport export(Table table) {
        ExportReport report = table.export(out().toString(), ExportOptions.defaults());
        assertThat(Stock.rows(stock.open(out()))).isEqualTo(Stock.rows(table.latest()));
        return report;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyTypeReadsTheSameInLance(boolean copy) throws IOException {
        List<Field> types = SampleFields.all();
        List<Field> fields = IntStream.range(0, types.size())
                .mapToObj(i -> SampleFields.named("c" + i, types.get(i)))
                .toList();
        Table table = create(new RandomBatches(1).next(fields, 50, stock.session.allocator()));
        table.delete("_rowaddr = 2");

        ExportReport report =
                table.export(out().toString(), ExportOptions.defaults().withCopy(copy));

        assertThat(Stock.rows(stock.open(out()))).isEqualTo(Stock.rows(table.latest()));
        Schema exported = stock.open(out()).getSchema();
        assertThat(report.warnings().stream()
                        .map(warning -> warning.split("'", -1)[1])
                        .distinct())
                .isNotEmpty()
                .containsExactlyElementsOf(fields.stream()
                        .filter(field -> !ColumnTypes.sameType(field, exported.findField(field.getName())))
                        .map(Field::getName)
                        .toList());
        assertThat(report.pin().isEmpty()).isEqualTo(copy);
    }

    @Test
    void onlyColumnsWithPartialPatchesAreRewritten() throws IOException {
        Table table = create(stock.longs(60, "id", "gone", "x"));
        Job job = table.job("fill")
                .reads("id")
                .writes(Longs.field("a"), Longs.field("b"))
                .begin();
        job.run(input -> stock.longs(input.getRowCount(), "a", "b"));
        table.publish(job);
        table.dropColumn("gone");
        table.renameColumn("x", "y");
        table.addColumn(Longs.field("empty"));
        table.delete("id = 7");
        assertThat(export(table).filesWritten()).isZero();

        table.update(table.latest().scan().where("id = 30"), List.of("y"), input -> stock.longs(1, "y"));
        ExportReport second = export(table);

        assertThat(second.filesWritten()).isEqualTo(1);
        assertThat(second.lanceVersion()).isEqualTo(2);
        assertThat(second.rows()).isEqualTo(59);
        assertThat(stock.open(out()).countRows("y = 0 AND empty IS NULL")).isEqualTo(2);
    }

    @Test
    void cleanupKeepsAnExportUntilItIsUnpinned() throws IOException {
        Table table = create(stock.longs(60, "id"));
        ExportReport report = export(table);
        table.export(out() + "#2", ExportOptions.defaults());
        table.unpinExport(out() + "#2");
        assertThat(table.tags()).containsOnly(Map.entry(report.pin().orElseThrow(), 1L));
        TableFixture.compact(table, 100);
        table.cleanup(Duration.ZERO);
        assertThat(Stock.rows(stock.open(out()))).hasSize(60);
        export(table);
        Stock.cleanUp(stock.open(out()));
        assertThat(table.verify().problems()).isEmpty();

        table.unpinExport(out() + "/");
        table.cleanup(Duration.ZERO);

        assertThat(table.tags()).isEmpty();
        assertThat(Path.of(table.location(), "data").toFile().list()).hasSize(1);
        assertThatThrownBy(() -> table.unpinExport(out().toString())).isInstanceOf(NotFoundException.class);
        assertThatThrownBy(() -> table.tag("export:mine", table.latest().version()))
                .isInstanceOf(InvalidInputException.class);
    }

    @Test
    void aTableIsNotDroppedUnderItsExport() throws IOException {
        Table table = create(stock.longs(30, "id"));
        export(table);

        assertThatThrownBy(() -> stock.session.dropTable(table.location()))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(out().toString(), "--unpin");
        assertThat(Stock.rows(stock.open(out()))).isEqualTo(Stock.rows(table.latest()));

        table.unpinExport(out().toString());
        stock.session.dropTable(table.location());
        assertThat(stock.session.exists(table.location())).isFalse();
    }

    @Test
    void noDamageLeavesAPinThatCanNeitherBeRemovedNorPassed() throws IOException {
        Path original = directory.resolve("original");
        Table table = stock.session.createTable(original.toString(), Longs.schema("id"), TableFixture.TINY_NODES);
        for (int i = 0; i < 12; i++) {
            table.appendEmpty(1, WriteOptions.defaults());
        }
        table.export(out().toString(), ExportOptions.defaults());
        List<Path> files;
        try (Stream<Path> all = Files.walk(original.resolve("_sarissa"))) {
            files = all.filter(Files::isRegularFile).map(original::relativize).toList();
        }
        for (Path damaged : files) {
            Path copy = directory.resolve("copy" + files.indexOf(damaged));
            for (Path file : files) {
                Files.createDirectories(copy.resolve(file).getParent());
                Files.write(
                        copy.resolve(file),
                        file.equals(damaged) ? new byte[9] : Files.readAllBytes(original.resolve(file)));
            }
            try (Session session = Session.create()) {
                try {
                    session.dropTable(copy.toString());
                } catch (InvalidInputException pinned) {
                    session.open(copy.toString()).unpinExport(out().toString());
                    session.dropTable(copy.toString());
                }
                assertThat(session.exists(copy.toString())).isFalse();
            }
        }
    }

    @Test
    void aCopyOutlivesTheTable() throws IOException {
        Table table = create(stock.longs(30, "id"));
        table.delete("id < 21");
        List<List<Object>> rows = Stock.rows(table.latest());
        table.delete("id < 25");

        table.export(out().toString(), ExportOptions.defaults().withVersion(2).withCopy(true));

        assertThat(table.latest().version()).isEqualTo(3);
        stock.session.dropTable(table.location());
        assertThat(Stock.rows(stock.open(out()))).isEqualTo(rows);
    }

    @Test
    void lanceCanWriteToAnExportAndTheNextOneSaysSo() throws IOException {
        Table table = stock.session.createTable(directory.resolve("t").toString(), Longs.schema("id"));
        export(table);
        table.appendEmpty(3, WriteOptions.defaults());
        export(table);
        Dataset appended = stock.append(out(), stock.longs(2, "id"));
        assertThat(Stock.rows(appended)).hasSize(5);

        ExportReport report = export(table);

        assertThat(report.lanceVersion()).isEqualTo(4);
        assertThat(report.warnings()).singleElement().asString().contains("Version 3");
    }

    @Test
    void placesThatHoldSomethingElseAreRefused() throws IOException {
        Table table = create(stock.longs(5, "id"));
        Table other = stock.create(directory.resolve("other"), stock.longs(5, "id"), 5);
        export(other);
        stock.write(directory.resolve("plain"), stock.longs(5, "id"), settings -> settings);

        Map.of(
                        out().toString(),
                        "not an export of this table",
                        directory.resolve("plain").toString(),
                        "not an export of this table",
                        other.location(),
                        "holds a Sarissa table",
                        table.location(),
                        "holds a Sarissa table",
                        table.location() + "/data",
                        "overlap",
                        directory.toString(),
                        "overlap")
                .forEach((place, words) -> assertThatThrownBy(() -> table.export(place, ExportOptions.defaults()))
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageContaining(words));
        assertThat(table.latest().version()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.b", "a`b", "_rowoffset"})
    void namesThatLanceReservesAreRefusedUntilTheyAreChanged(String name) throws IOException {
        Table table = create(stock.longs(5, name));
        assertThatThrownBy(() -> export(table))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(name);

        table.renameColumn(name, "plain");

        assertThat(export(table).filesWritten()).isZero();
    }

    @Test
    void nullsThatLanceWouldMisreadAreRefusedAndLeaveNothing() throws IOException {
        Field wide = SampleFields.list(SampleFields.of(new ArrowType.FixedSizeBinary(300)));
        Field struct = SampleFields.named("s", SampleFields.struct(wide));
        Table table = create(stock.random(1, List.of(SampleFields.required(struct)), 0, 20));
        table.addColumn(SampleFields.named("t", struct));
        assertThat(export(table).filesWritten()).isZero();
        List<Field> column = List.of(SampleFields.named("t", struct));
        table.update(table.latest().scan(), List.of("t"), input -> stock.random(1, column, input.getRowCount()));

        assertThatThrownBy(() -> export(table))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("Column 't'");
        assertThat(table.tags()).hasSize(1);
        assertThat(stock.open(out()).version()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 128})
    void vectorsOfNullItemsAreRefusedOnlyWhereTheyFillAPage(int size) throws IOException {
        Field vector = SampleFields.named("v", SampleFields.fixedList(SampleFields.of(SampleFields.FLOAT), size));
        VectorSchemaRoot batch = stock.random(1, List.of(vector), 0, 40);
        FixedSizeListVector vectors = (FixedSizeListVector) batch.getVector("v");
        IntStream.range(19, 40).forEach(vectors::setNotNull);
        IntStream.range(19 * size, 40 * size).forEach(vectors.getDataVector()::setNull);
        Table table = create(batch);

        assertRefused(table, out(), "Column 'v' has a stretch of fixed-size lists whose items are all null");

        table.delete("id >= 20");
        assertThat(export(table).filesWritten()).isZero();
    }

    @Test
    void theLoserOfARaceTakesBackItsPinAndFiles() throws IOException {
        Table table = create(stock.longs(5, "id"));
        table.delete("id = 1");
        Engine engine = (Engine) stock.session;
        try (Stores stores = new Stores(Map.of());
                DataFormat format = new LanceFormat(engine::allocator, 0, Runnable::run)) {
            Export slow = new Export(
                    ((EngineTable) table).context(), stores::open, format, out().toString(), ExportOptions.defaults());
            String pin = export(table).pin().orElseThrow();

            assertThatThrownBy(slow::run).isInstanceOf(ConflictException.class);

            assertThat(table.tags()).containsOnlyKeys(pin);
            assertThat(out().resolve("_deletions").toFile().list()).hasSize(1);
        }
    }

    private static void assertRefused(Table table, Path place, String words) {
        assertThatThrownBy(() -> table.export(place.toString(), ExportOptions.defaults()))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(words);
        assertThat(table.tags()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"part-0.parquet", "_delta_log/0.json", "data/part-0.parquet", "source.lance/data/a.lance"})
    void anOccupiedPlaceWithNoManifestIsRefused(String name) throws IOException {
        Files.createDirectories(out().resolve(name).resolve("..").normalize());
        Files.writeString(out().resolve(name), "kept");

        assertRefused(create(stock.longs(5, "id")), out(), "is not empty");
    }

    @Test
    void theLeftoversOfAKilledExportAreNoObstacle() throws IOException {
        Table table = create(stock.longs(5, "id"));
        table.delete("id = 1");
        table.update(table.latest().scan().where("id = 3"), List.of("id"), input -> stock.longs(1, "id"));
        assertThat(export(table).filesWritten()).isEqualTo(1);
        Files.delete(out().resolve(ManifestFile.path(1, true)));

        assertThat(export(table).lanceVersion()).isEqualTo(1);
    }

    @Test
    void theDataDirectoriesOfOthersAreRefused() throws IOException {
        Table table = create(stock.longs(5, "id"));
        stock.create(directory.resolve("other"), stock.longs(5, "id"), 5);
        stock.write(directory.resolve("plain"), stock.longs(5, "id"), settings -> settings);

        for (String place : List.of("other/data", "other/data/new", "plain/data", "plain/data/a/b")) {
            assertRefused(table, directory.resolve(place), "is inside the table or dataset");
        }
        assertThat(table.export(directory.resolve("data/new").toString(), ExportOptions.defaults())
                        .rows())
                .isEqualTo(5);
    }

    @Test
    void aSymbolicLinkHidesNoOverlap() throws IOException {
        Table table = create(stock.longs(5, "id"));
        Path toTable = Files.createSymbolicLink(directory.resolve("a"), Path.of(table.location()));
        stock.write(out(), stock.longs(5, "id"), settings -> settings);
        Path toDataset = Files.createSymbolicLink(directory.resolve("b"), out());

        assertRefused(table, toTable.resolve("data/new"), "overlap");
        assertThatThrownBy(() -> stock.session.importTable(
                        toDataset.resolve("data/t").toString(), out().toString(), ImportOptions.defaults()))
                .hasMessageContaining("overlap");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRequiredColumnIsRewrittenThoughItsDeletedRowsAreNull(boolean copy) {
        Path source = directory.resolve("source");
        VectorSchemaRoot batch = stock.longs(4, "id", "x");
        batch.getVector("x").setNull(1);
        Dataset dataset = stock.write(source, batch, settings -> settings);
        dataset.delete("id = 1");
        dataset.alterColumns(
                List.of(new ColumnAlteration.Builder("x").nullable(false).build()));
        Table table = stock.session
                .importTable(
                        directory.resolve("t").toString(),
                        source.toString(),
                        ImportOptions.defaults().withCopy(copy))
                .table();
        table.update(table.latest().scan().where("id = 3"), List.of("x"), input -> stock.longs(1, "x"));

        ExportReport report = table.export(out().toString(), ExportOptions.defaults());

        assertThat(report.filesWritten()).isEqualTo(1);
        Dataset exported = stock.open(out());
        assertThat(exported.getSchema().findField("x").isNullable()).isFalse();
        assertThat(Stock.rows(exported)).hasSize(3).isEqualTo(Stock.rows(table.latest()));
    }
}
