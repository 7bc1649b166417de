package dev.sarissa.internal.interchange;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExportOptions;
import dev.sarissa.ImportOptions;
import dev.sarissa.ImportReport;
import dev.sarissa.IndexType;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.SarissaException;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceDataFile;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceManifest;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.testing.TableFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.BasePath;
import org.lance.Dataset;
import org.lance.Ref;
import org.lance.WriteParams;

class ImportTest {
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

    private Dataset write(int rows) {
        return stock.write(source(), stock.longs(rows, "id", "x"), settings -> settings);
    }

    private ImportReport run(ImportOptions options) {
        return stock.session.importTable(location().toString(), source().toString(), options);
    }

    private ImportReport run() {
        return run(ImportOptions.defaults());
    }

    private static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.sorted().toList();
        }
    }

    @Test
    void theTableOutlivesLancesCleanupAndTheDatasetOutlivesOurs() throws IOException {
        Dataset dataset = write(50);
        dataset.delete("id = 3");
        List<List<Object>> rows = Stock.rows(dataset);
        ImportReport report = run();
        Table table = report.table();
        assertThat(dataset.tags().getVersion(report.lanceTag().orElseThrow())).isEqualTo(2);
        assertThat(report.warnings()).isEmpty();
        assertThat(location().resolve("data")).isDirectoryNotContaining("glob:**.lance");

        Dataset replaced = stock.write(
                source(), stock.longs(1, "other"), settings -> settings.mode(WriteParams.WriteMode.OVERWRITE));
        assertThat(Stock.cleanUp(replaced)).isEqualTo(1);
        assertThat(Stock.rows(table.latest())).isEqualTo(rows);

        List<Path> files = files(source().resolve("data"));
        TableFixture.compact(table, 100);
        table.cleanup(Duration.ZERO);
        assertThat(Stock.rows(table.latest())).isEqualTo(rows);
        stock.session.dropTable(table.location());
        assertThat(files(source().resolve("data"))).isEqualTo(files);
        assertThat(Stock.rows(stock.keep(replaced.checkoutVersion(2)))).isEqualTo(rows);
    }

    @Test
    void rowsKeepTheirAddressesWithEitherKindOfDeletionFile() throws IOException {
        Dataset dataset = stock.write(source(), stock.longs(60_000, "id"), settings -> settings.maxRowsPerFile(20_000));
        dataset.delete("id < 20000 OR (id < 40000 AND id % 2 = 0) OR id = 40000");
        assertThat(files(source().resolve("_deletions")))
                .extracting(path -> path.toString().replaceAll(".*\\.", ""))
                .containsExactlyInAnyOrder("arrow", "bin");

        Snapshot first = run().table().latest();

        assertThat(Stock.rows(first)).isEqualTo(Stock.rows(dataset));
        assertThat(Longs.values(first.scan().select(Scan.ROW_ID).where("id IN (20001, 40001)")))
                .containsExactly(Fragment.address(1, 1), Fragment.address(2, 1));
    }

    @Test
    void noDataFileIsOpenedAndDamageIsFoundBeforeLanceSeesIt() throws IOException {
        write(60);
        List<Path> files = files(source().resolve("data"));
        Files.delete(files.get(0));
        Files.write(files.get(1), new byte[(int) Files.size(files.get(1))]);
        Files.write(files.get(2), new byte[1]);

        Table table = run().table();

        assertThat(table.latest().rowCount()).isEqualTo(60);
        assertThat(String.join("\n", table.verify().problems()))
                .contains(files.get(0) + " is missing", files.get(1) + " is damaged", files.get(2) + " has 1 bytes");
        assertThatThrownBy(() -> Stock.rows(table.latest())).isInstanceOf(CorruptTableException.class);
    }

    @Test
    void sizesAndRowCountsThatAManifestLacksComeFromTheFiles() throws IOException {
        List<List<Object>> rows = Stock.rows(write(30));
        ManifestFile whole = ManifestFile.latest(new LocalStore(source())).orElseThrow();
        LanceManifest.Builder sparse =
                LanceManifest.newBuilder().addAllFields(whole.manifest().getFieldsList());
        whole.fragments()
                .forEachRemaining(fragment -> sparse.addFragments(LanceFragment.newBuilder()
                        .setId(fragment.getId())
                        .addFiles(fragment.getFiles(0).toBuilder().clearBytes())));
        Files.delete(source().resolve(whole.path()));
        writeManifest(sparse);

        assertThat(Stock.rows(run().table().latest())).isEqualTo(rows);
    }

    @Test
    void aCopyNeedsNothingOfTheDatasetAndLeavesNoTag() throws IOException {
        Dataset dataset = write(50);
        dataset.delete("id = 3");
        List<List<Object>> rows = Stock.rows(dataset);

        ImportReport report = run(ImportOptions.defaults().withCopy(true));

        assertThat(report.lanceTag()).isEmpty();
        assertThat(dataset.tags().list()).isEmpty();
        Files.move(source(), directory.resolve("gone"));
        assertThat(Stock.rows(report.table().latest())).isEqualTo(rows);
    }

    @Test
    void aDatasetThatCannotBeTaggedPointsToACopy() throws IOException {
        write(5);
        Files.writeString(source().resolve("_refs"), "in the way");

        assertThatThrownBy(this::run).isInstanceOf(StorageException.class).hasMessageContaining("--copy");
        assertThat(run(ImportOptions.defaults().withCopy(true)).table().latest().rowCount())
                .isEqualTo(5);
    }

    @Test
    void tagsNameVersionsOnAnyBranch() {
        Dataset dataset = write(30);
        Dataset branch = stock.keep(dataset.createBranch("trial", Ref.ofMain(1)));
        branch.delete("id < 5");
        dataset.tags().create("tried", Ref.ofBranch("trial", branch.version()));

        assertThatThrownBy(() -> run(ImportOptions.defaults().withTag("tired")))
                .isInstanceOf(NotFoundException.class)
                .hasMessageContaining("tried");
        assertThatThrownBy(() -> run(ImportOptions.defaults().withVersion(9))).hasMessageContaining("latest is 1");
        ImportReport report = run(ImportOptions.defaults().withTag("tried"));

        assertThat(Stock.rows(report.table().latest()))
                .hasSize(25)
                .isEqualTo(Stock.rows(stock.open(source().resolve("tree/trial"))));
        assertThat(stock.keep(dataset.checkoutTag(report.lanceTag().orElseThrow()))
                        .countRows())
                .isEqualTo(25);
    }

    @Test
    void filesBehindBasePathsAreReadAndReported() {
        String tier = directory.resolve("tier").toString();
        Dataset original = stock.write(
                directory.resolve("original"),
                stock.longs(30, "id"),
                settings -> settings.initialBases(List.of(new BasePath(1, Optional.of("cold"), tier, false)))
                        .targetBases(List.of("cold")));
        original.delete("id = 4");
        stock.keep(original.shallowClone(source().toString(), Ref.ofMain(2)));
        Dataset clone = stock.append(source(), stock.longs(3, "id"));

        ImportReport report = run();

        assertThat(Stock.rows(report.table().latest())).hasSize(32).isEqualTo(Stock.rows(clone));
        assertThat(report.warnings()).singleElement().asString().contains(tier);
    }

    @Test
    void aStructMayLackFieldsInSomeFiles() {
        Field number = SampleFields.of(SampleFields.INT);
        Field texts = SampleFields.list(SampleFields.of(SampleFields.STRING));
        Field whole = SampleFields.required(SampleFields.named("s", SampleFields.struct(number, texts, number)));
        VectorSchemaRoot first = stock.random(1, List.of(whole), 0, 9);
        List<List<Object>> rows = new ArrayList<>(RandomBatches.rows(first));
        stock.write(source(), first, settings -> settings);
        Field part = SampleFields.required(SampleFields.named("s", SampleFields.struct(number)));
        VectorSchemaRoot second = stock.random(2, List.of(part), 9, 9);
        RandomBatches.rows(second)
                .forEach(row -> rows.add(List.of(row.get(0), List.of(((List<?>) row.get(1)).get(0), "null", "null"))));
        stock.append(source(), second);

        Table table = run().table();

        assertThat(Stock.rows(table.latest())).isEqualTo(rows);
        table.export(directory.resolve("out").toString(), ExportOptions.defaults());
        assertThat(Stock.rows(stock.open(directory.resolve("out")))).isEqualTo(rows);
    }

    @Test
    void aNullStructAroundWideListsIsReadThoughLanceMisreadsIt() {
        Field vectors = SampleFields.list(SampleFields.of(new ArrowType.FixedSizeBinary(300)));
        Field struct = SampleFields.named("s", SampleFields.struct(vectors));
        VectorSchemaRoot batch = stock.random(1, List.of(struct), 0, 20);
        List<List<Object>> rows = RandomBatches.rows(batch);
        stock.write(source(), batch, settings -> settings);

        assertThat(Stock.rows(run().table().latest())).isEqualTo(rows);
    }

    @ParameterizedTest
    @CsvSource({"2.0, true", "2.0, false", "2.1, true", "2.1, false"})
    void aFieldOfAnImportedStructCanBeSelected(String fileVersion, String packed) {
        Field x = SampleFields.required(Longs.field("x"));
        FieldType struct = new FieldType(false, ArrowType.Struct.INSTANCE, null, Map.of("packed", packed));
        List<Field> fields = List.of(new Field("s", struct, List.of(x, SampleFields.named("y", x))));
        Dataset dataset = stock.write(
                source(), stock.random(1, fields, 30), settings -> settings.dataStorageVersion(fileVersion));
        run();

        assertThat(Longs.exactRows(stock.session
                        .open(location().toString())
                        .latest()
                        .scan()
                        .select("s.y", "s.x")))
                .isEqualTo(Stock.rows(dataset).stream()
                        .map(row -> (List<?>) row.get(0))
                        .map(s -> List.of(s.get(1), s.get(0)))
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.0", "2.1"})
    void aPackedStructIsReadAndSoAreTheColumnsAfterItOnceItIsDropped(String fileVersion) {
        Field x = Field.notNullable("x", SampleFields.LONG);
        FieldType packed = new FieldType(false, ArrowType.Struct.INSTANCE, null, Map.of("packed", "true"));
        List<Field> fields = List.of(
                new Field("s", packed, List.of(x, SampleFields.named("y", x))), Longs.field("a"), Longs.field("b"));
        Dataset dataset = stock.write(
                source(), stock.random(1, fields, 0, 9), settings -> settings.dataStorageVersion(fileVersion));
        dataset.dropColumns(List.of("s"));

        Table whole = run(ImportOptions.defaults().withVersion(1)).table();
        assertThat(Stock.rows(whole.latest())).isEqualTo(Stock.rows(stock.keep(dataset.checkoutVersion(1))));
        stock.session.dropTable(whole.location());
        assertThat(Stock.rows(run().table().latest())).isEqualTo(Stock.rows(dataset));
    }

    @Test
    void anIndexPrunesImportedFiles() {
        write(100);
        Table table = run().table();
        assertThat(table.latest().scan().where("x = 42").explain().fragmentsScanned())
                .isEqualTo(5);

        table.createIndex("x", IndexType.ZONE_MAP);

        Scan scan = table.latest().scan().where("x = 42");
        assertThat(scan.explain().fragmentsScanned()).isEqualTo(1);
        assertThat(Longs.values(scan)).containsExactly(42L);
    }

    @ParameterizedTest
    @CsvSource({"2.1, false", "2.1, true", "0.1, true"})
    void onlyTheChosenColumnsAreImported(String fileVersion, boolean copy) {
        VectorSchemaRoot batch = stock.longs(30, "a", "b", "c");
        ((BigIntVector) batch.getVector("c")).set(0, -1);
        stock.write(source(), batch, settings -> settings.dataStorageVersion(fileVersion));
        ImportOptions options = ImportOptions.defaults().withCopy(copy);
        assertThatThrownBy(() -> run(options.withColumns(List.of("a", "C"))))
                .hasMessage("The Lance dataset has no column 'C'. Did you mean 'c'?");
        assertThatThrownBy(() -> options.withColumns(List.of("a", "a"))).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> options.withColumns(List.of())).isInstanceOf(InvalidInputException.class);

        Snapshot first = run(options.withColumns(List.of("c", "a"))).table().latest();

        assertThat(first.schema().getFields()).extracting(Field::getName).containsExactly("c", "a");
        assertThat(Longs.rows(first.scan())).hasSize(30).startsWith(List.of(-1L, 0L), List.of(1L, 1L));
    }

    @Test
    void aColumnThatIsLeftOutIsNoObstacle() throws IOException {
        List<List<Object>> rows = Stock.rows(write(30));
        FieldTree union = new FieldTree(7, -1, "odd", "union", true, Map.of(), List.of());
        FieldTree blob =
                new FieldTree(8, -1, "b", "struct", true, Map.of(LanceTypes.EXTENSION_KEY, "lance.blob.v2"), List.of());
        Stock.amendManifests(
                source(),
                LanceManifest.newBuilder()
                        .addFields(union.toMessage())
                        .addFields(blob.toMessage())
                        .setReaderFlags(1 << 14));
        assertRefused(InvalidInputException.class, "Column 'odd' has the Lance type 'union'");
        assertThatThrownBy(() -> run(ImportOptions.defaults().withColumns(List.of("id", "b"))))
                .hasMessageContaining("managed blobs");

        Table table =
                run(ImportOptions.defaults().withColumns(List.of("id", "x"))).table();

        assertThat(Stock.rows(table.latest())).isEqualTo(rows);
    }

    @ParameterizedTest
    @ValueSource(ints = {7, 8, 9, 10, 11, 13, 16})
    void flagsThatConcernOnlyIndexesLineageOrFileVersionsAreCarried(int bit) throws IOException {
        List<List<Object>> rows = Stock.rows(write(30));
        Stock.amendManifests(source(), LanceManifest.newBuilder().setReaderFlags(1L << bit));

        assertThat(Stock.rows(run().table().latest())).isEqualTo(rows);
    }

    @ParameterizedTest
    @CsvSource({
        "9, 64, data overlay files",
        "9, 4096, a fragment tree",
        "9, 524288, inline deletions",
        "9, 1073741824, unknown feature (flag 1073741824)",
        "17, 1, a second dataset for blobs"
    })
    void featuresAreRefusedByName(int field, long value, String name) throws IOException {
        writeManifest(LanceManifest.newBuilder().mergeFrom(Stock.number(field, value)));

        assertRefused(InvalidInputException.class, name);
    }

    @Test
    void laterFileVersionsAreRefusedByName() throws IOException {
        write(5);
        LanceDataFile.Builder file = LanceDataFile.newBuilder()
                .setPath("new.lance")
                .setBytes(100)
                .setMajor(2)
                .setMinor(3);
        file.addAllFieldIds(List.of(0, 1)).addAllColumns(List.of(0, 1));
        Stock.amendManifests(
                source(),
                LanceManifest.newBuilder()
                        .addFragments(
                                LanceFragment.newBuilder().setId(1).setRows(5).addFiles(file)));

        assertRefused(InvalidInputException.class, "new.lance has Lance's file version 2.3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"union", "dict:interval:int32:false", "fixed_size_list:decimal:64:9:2:4", "map", "list"})
    void typesAreRefusedByName(String type) throws IOException {
        FieldTree field = new FieldTree(0, -1, "odd", type, true, Map.of(), List.of());
        writeManifest(LanceManifest.newBuilder().addFields(field.toMessage()));

        assertRefused(InvalidInputException.class, "olumn 'odd'");
    }

    @Test
    void aStructInSeveralFilesIsRefused() {
        Field number = SampleFields.of(SampleFields.INT);
        Field struct = SampleFields.named("s", SampleFields.struct(number));
        Dataset dataset = stock.write(
                source(), stock.random(1, List.of(struct), 0, 9), settings -> settings.dataStorageVersion("2.2"));
        Field more = SampleFields.named("s", SampleFields.of(ArrowType.Struct.INSTANCE, number));
        stock.addColumns(dataset, stock.random(2, List.of(more), 9));

        assertRefused(InvalidInputException.class, "fields of column 's' lie in different files");
    }

    @Test
    void aDamagedManifestOrDeletionFileMakesNoTableAndLeavesNoTag() throws IOException {
        Dataset dataset = write(5);
        dataset.delete("id = 1");
        Files.writeString(files(source().resolve("_deletions")).get(0), "not an Arrow file");
        assertRefused(CorruptTableException.class, "deletion file");
        assertThat(dataset.tags().list()).isEmpty();

        Path manifest = source().resolve(ManifestFile.path(2, true));
        byte[] whole = Files.readAllBytes(manifest);
        for (int length = 0; length < whole.length; length += 7) {
            Files.write(manifest, Arrays.copyOf(whole, length));
            assertRefused(CorruptTableException.class, manifest + " is damaged");
        }
    }

    @Test
    void theTableNeedsAFreePlaceOutsideTheDataset() {
        assertRefused(NotFoundException.class, "no Lance dataset");
        Dataset dataset = write(5);
        for (Path inside : List.of(source(), source().resolve("data/t"))) {
            assertThatThrownBy(() ->
                            stock.session.importTable(inside.toString(), source().toString(), ImportOptions.defaults()))
                    .hasMessageContaining("overlap");
        }
        run();
        assertThatThrownBy(this::run).hasMessageContaining("already a table");
        assertThat(dataset.tags().list()).hasSize(1);
    }

    private void writeManifest(LanceManifest.Builder manifest) throws IOException {
        ByteString message = manifest.setVersion(1).build().toByteString();
        Files.write(
                Files.createDirectories(source().resolve("_versions")).resolve("1.manifest"),
                ManifestFile.seal(message));
    }

    private void assertRefused(Class<? extends SarissaException> type, String words) {
        assertThatThrownBy(this::run).isInstanceOf(type).hasMessageContaining(words);
        assertThat(stock.session.exists(location().toString())).isFalse();
    }
}
