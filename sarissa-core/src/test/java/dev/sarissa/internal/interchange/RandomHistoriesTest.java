package dev.sarissa.internal.interchange;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.BatchFunction;
import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.ImportOptions;
import dev.sarissa.Job;
import dev.sarissa.RunOptions;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.lance.Dataset;
import org.lance.schema.ColumnAlteration;

/** Seeded schemas and histories, compared with what Lance's own library reads. */
class RandomHistoriesTest {
    private static final int STEPS = 8;

    @RegisterExtension
    final Stock stock = new Stock();

    @TempDir
    Path directory;

    private long nextId;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 15));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anImportHasTheRowsOfTheDatasetAndExportsThemAgain(long seed) {
        Random random = new Random(seed * 7907);
        RandomFields fields = new RandomFields(random);
        Path source = directory.resolve("source");
        Dataset dataset = stock.write(
                source,
                rows(random, fields.columns(4)),
                settings -> settings.dataStorageVersion("2." + seed % 3).enableStableRowIds(seed % 4 == 0));
        for (int step = 0; step < STEPS; step++) {
            dataset = change(dataset, source, random, fields);
        }
        long version = random.nextBoolean() ? dataset.version() : random.nextLong(dataset.version()) + 1;
        Dataset chosen = stock.keep(dataset.checkoutVersion(version));

        Table table = stock.session
                .importTable(
                        directory.resolve("table").toString(),
                        source.toString(),
                        ImportOptions.defaults().withVersion(version).withCopy(seed % 5 == 4))
                .table();

        List<List<Object>> expected = Stock.rows(chosen);
        Stock.cleanUp(dataset);
        assertThat(table.latest().schema()).isEqualTo(chosen.getSchema());
        assertThat(Stock.rows(table.latest())).isEqualTo(expected);
        assertThat(table.verify().problems()).isEmpty();
        ExportReport report = table.export(directory.resolve("out").toString(), ExportOptions.defaults());
        assertThat(report.warnings()).isEmpty();
        if (seed % 5 != 4) {
            assertThat(report.filesWritten()).isZero();
        }
        assertThat(Stock.rows(stock.open(directory.resolve("out")))).isEqualTo(expected);
        TableFixture.compact(table, 1000);
        assertThat(Stock.rows(table.latest())).containsExactlyInAnyOrderElementsOf(expected);
    }

    private Dataset change(Dataset dataset, Path location, Random random, RandomFields fields) {
        List<Field> columns = withoutId(dataset.getSchema());
        Field column = columns.get(random.nextInt(columns.size()));
        boolean hasFields = column.getType() instanceof ArrowType.Struct
                && column.getChildren().size() > 1;
        String path = "`" + column.getName() + "`";
        if (hasFields && random.nextBoolean()) {
            path += "." + column.getChildren().get(random.nextInt(2)).getName();
        }
        switch (random.nextInt(8)) {
            case 0 -> {
                return stock.append(location, rows(random, columns));
            }
            case 1 -> dataset.delete(someIds(random));
            case 2 ->
                stock.addColumns(
                        dataset, stock.random(random.nextLong(), fields.columns(2), (int) dataset.countRows()));
            case 3 -> dataset.addColumns(fields.columns(1));
            case 4 ->
                dataset.alterColumns(List.of(new ColumnAlteration.Builder(path)
                        .rename("r" + dataset.version())
                        .build()));
            default -> {
                if (columns.size() > 2) {
                    dataset.dropColumns(List.of(path));
                }
            }
        }
        return dataset;
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyExportKeepsTheRowsOfItsVersion(long seed) throws IOException {
        Random random = new Random(seed * 104_729);
        RandomFields fields = new RandomFields(random);
        Table table = createOrImport(seed, rows(random, fields.columns(4)));
        Path out = directory.resolve("out");
        List<List<List<Object>>> exported = new ArrayList<>();
        for (int step = 1; step <= STEPS; step++) {
            change(table, random, fields);
            if (step % 2 == 0) {
                table.export(out.toString(), ExportOptions.defaults().withCopy(random.nextInt(6) == 0));
                exported.add(Stock.rows(table.latest()));
            }
        }
        Schema schema = table.latest().schema();
        table.delete(someIds(random));
        TableFixture.compact(table, 1000);
        table.cleanup(Duration.ZERO);

        boolean isOfNewFiles = seed % 2 == 1 && seed % 3 == 2;
        Dataset dataset = isOfNewFiles ? stock.openMixed(out) : stock.open(out);
        assertThat(dataset.getSchema()).isEqualTo(schema);
        for (int version = 1; version <= exported.size(); version++) {
            assertThat(Stock.rows(stock.keep(dataset.checkoutVersion(version))))
                    .as("version %d", version)
                    .isEqualTo(exported.get(version - 1));
        }
        Table back = stock.session
                .importTable(directory.resolve("back").toString(), out.toString(), ImportOptions.defaults())
                .table();
        assertThat(Stock.rows(back.latest())).isEqualTo(exported.get(exported.size() - 1));
    }

    private Table createOrImport(long seed, VectorSchemaRoot rows) throws IOException {
        Path location = directory.resolve("my table");
        if (seed % 2 == 0) {
            return stock.create(location, rows, 16);
        }
        Path source = directory.resolve("source");
        stock.write(source, rows, settings -> settings.dataStorageVersion("2." + seed % 3))
                .delete("id % 7 = 3");
        return stock.session
                .importTable(location.toString(), source.toString(), ImportOptions.defaults())
                .table();
    }

    private void change(Table table, Random random, RandomFields fields) throws IOException {
        List<Field> columns = withoutId(table.latest().schema());
        Field column = columns.get(random.nextInt(columns.size()));
        switch (random.nextInt(9)) {
            case 0 -> {
                List<Field> some = columns.subList(random.nextInt(2), columns.size());
                try (ArrowReader rows = Longs.reader(rows(random, some), stock.session.allocator())) {
                    table.append(rows);
                }
            }
            case 1 -> table.appendEmpty(random.nextInt(1, 9), WriteOptions.defaults());
            case 2 -> table.delete(someIds(random));
            case 3 ->
                table.update(
                        table.latest().scan().select("id").where(someIds(random)),
                        List.of(column.getName()),
                        values(random, List.of(column)));
            case 4, 5 -> {
                List<Field> added = fields.columns(2);
                Job job = table.job(fields.name())
                        .reads("id")
                        .writes(added.toArray(Field[]::new))
                        .begin();
                job.run(values(random, added), RunOptions.defaults().withThreads(1));
                if (random.nextBoolean()) {
                    TableFixture.compact(table, 40);
                }
                table.publish(job);
            }
            case 6 -> table.renameColumn(column.getName(), fields.name());
            case 7 -> TableFixture.compact(table, 40);
            default -> {
                if (columns.size() > 2) {
                    table.dropColumn(column.getName());
                }
            }
        }
    }

    private String someIds(Random random) {
        return random.longs(6, 0, nextId).mapToObj(Long::toString).collect(Collectors.joining(", ", "id IN (", ")"));
    }

    private BatchFunction values(Random random, List<Field> fields) {
        long seed = random.nextLong();
        return input ->
                stock.random(seed + Objects.hashCode(input.getVector(0).getObject(0)), fields, input.getRowCount());
    }

    private VectorSchemaRoot rows(Random random, List<Field> fields) {
        int count = random.nextInt(20, 60);
        nextId += count;
        return stock.random(random.nextLong(), fields, nextId - count, count);
    }

    private static List<Field> withoutId(Schema schema) {
        return schema.getFields().subList(1, schema.getFields().size());
    }
}
