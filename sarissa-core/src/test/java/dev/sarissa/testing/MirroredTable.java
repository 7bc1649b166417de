package dev.sarissa.testing;

import dev.sarissa.Job;
import dev.sarissa.RunOptions;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.types.RowCopier;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBResultSet;
import org.roaringbitmap.RoaringBitmap;

/**
 * A table with the columns of {@link RandomPredicates} and an id, and the same rows in DuckDB. Each column takes its
 * edge values in runs, so that bounds and indexes have something to exclude.
 */
public final class MirroredTable implements AutoCloseable {
    private static final RandomPredicates.Spec STRUCT = new RandomPredicates.Spec(
            "st",
            "STRUCT(x SMALLINT, inner_ STRUCT(y VARCHAR))",
            "",
            List.of("'{x: 1, inner_: {y: a}}'", "'{x: -129, inner_: NULL}'", "'{x: NULL, inner_: {y: abc}}'"));

    public static final List<RandomPredicates.Spec> COLUMNS =
            Stream.concat(RandomPredicates.SPECS.stream(), Stream.of(STRUCT)).toList();

    /** Every column's values and a null, repeated up to this many rows. */
    private static final int PALETTE_ROWS = 32;

    public final Table table;
    private final BufferAllocator allocator = new RootAllocator();
    private final Connection duck;
    private final VectorSchemaRoot palette;
    private long nextId;

    /** Values for one column: the row with some id gets the palette's row {@code id / run + shift}. */
    public record Fill(String column, int run, int shift) {
        int paletteRow(long id) {
            return (int) ((id / run + shift) % PALETTE_ROWS);
        }

        String sql() {
            return "(SELECT p.%s FROM palette p WHERE p.slot = (id // %d + %d) %% %d)"
                    .formatted(column, run, shift, PALETTE_ROWS);
        }
    }

    public MirroredTable(Session session, String location, TableOptions options) throws SQLException, IOException {
        Properties settings = new Properties();
        settings.put("autoinstall_known_extensions", "false");
        settings.put("autoload_known_extensions", "false");
        settings.put("threads", "1");
        duck = DriverManager.getConnection("jdbc:duckdb:", settings);
        execute("SET TimeZone = 'UTC'");
        execute("CREATE TABLE palette AS SELECT range AS slot, %s FROM range(%d)"
                .formatted(
                        COLUMNS.stream().map(MirroredTable::paletteSql).collect(Collectors.joining(", ")),
                        PALETTE_ROWS));
        execute("CREATE TABLE mirror AS SELECT slot AS id, * EXCLUDE (slot) FROM palette LIMIT 0");
        try (Statement export = duck.createStatement();
                ArrowReader reader = (ArrowReader)
                        export.executeQuery("SELECT slot AS id, * EXCLUDE (slot) FROM palette ORDER BY slot")
                                .unwrap(DuckDBResultSet.class)
                                .arrowExportStream(allocator, PALETTE_ROWS)) {
            reader.loadNextBatch();
            palette = StoredTypes.convert(reader.getVectorSchemaRoot(), allocator);
        }
        table = session.createTable(location, palette.getSchema(), options);
    }

    private static String paletteSql(RandomPredicates.Spec column) {
        String values = column.values().stream()
                .map(value -> value.startsWith("'") ? value.replace("::DOUBLE", "") : "'" + value + "'")
                .collect(Collectors.joining(", "));
        return "TRY_CAST([%s, NULL][range %% %d + 1] AS %s) AS %s"
                .formatted(values, column.values().size() + 1, column.type(), column.name());
    }

    public long nextId() {
        return nextId;
    }

    /** Appends rows that are born with an id and the filled columns. */
    public void append(int rows, int rowsPerFragment, List<Fill> fills) throws SQLException, IOException {
        long first = nextId;
        nextId += rows;
        try (VectorSchemaRoot ids = Longs.batch(allocator, rows, row -> first + row, "id");
                VectorSchemaRoot values = function(fills).apply(ids);
                ArrowReader reader = Longs.reader(values.addVector(0, ids.getVector(0)), allocator)) {
            table.append(reader, WriteOptions.defaults().withRowsPerFragment(rowsPerFragment));
        }
        execute("INSERT INTO mirror BY NAME SELECT id, %s FROM range(%d, %d) AS ids(id)"
                .formatted(
                        fills.stream()
                                .map(fill -> fill.sql() + " AS " + fill.column())
                                .collect(Collectors.joining(", ")),
                        first,
                        nextId));
    }

    public void delete(String predicate) throws SQLException {
        table.delete(predicate);
        execute("DELETE FROM mirror WHERE (" + predicate + ") IS TRUE");
    }

    public void update(Fill fill, String predicate) throws SQLException {
        table.update(
                table.latest().scan().select("id").where(predicate),
                List.of(fill.column()),
                function(List.of(fill))::apply);
        assign(fill, predicate);
    }

    /** Stages a recomputation of a column. No row may be appended, nor the column written, before it is published. */
    public Job stage(Fill fill) {
        Job job =
                table.job("fill").reads("id").writes(fill.column()).recompute().begin();
        job.run(function(List.of(fill))::apply, RunOptions.defaults().withThreads(1));
        return job;
    }

    public void publish(Job job, Fill fill) throws SQLException {
        table.publish(job);
        assign(fill, "TRUE");
    }

    /** Exchanges the names of two columns. Neither may be filled afterwards. */
    public void swapNames(String first, String second) throws SQLException {
        rename(first, "spare");
        rename(second, first);
        rename("spare", second);
    }

    private void rename(String name, String newName) throws SQLException {
        table.renameColumn(name, newName);
        execute("ALTER TABLE mirror RENAME %s TO %s".formatted(name, newName));
    }

    /** Gives values to the rows in DuckDB alone. */
    public void assign(Fill fill, String predicate) throws SQLException {
        execute("UPDATE mirror SET %s = %s WHERE (%s) IS TRUE".formatted(fill.column(), fill.sql(), predicate));
    }

    /** Computes columns from ids. */
    private UnaryOperator<VectorSchemaRoot> function(List<Fill> fills) {
        Schema schema = new Schema(fills.stream()
                .map(fill -> palette.getSchema().findField(fill.column()))
                .toList());
        return ids -> {
            VectorSchemaRoot batch = RowCopier.newBatch(schema, allocator);
            for (Fill fill : fills) {
                FieldVector from = palette.getVector(fill.column());
                FieldVector to = batch.getVector(fill.column());
                for (int row = 0; row < ids.getRowCount(); row++) {
                    RowCopier.copy(from, fill.paletteRow(((BigIntVector) ids.getVector(0)).get(row)), 1, to, row);
                }
            }
            batch.setRowCount(ids.getRowCount());
            return batch;
        };
    }

    /** The ids of the rows for which DuckDB finds a predicate true. */
    public RoaringBitmap expected(String predicate) throws SQLException {
        RoaringBitmap ids = new RoaringBitmap();
        try (Statement query = duck.createStatement();
                ResultSet rows = query.executeQuery("SELECT id FROM mirror WHERE (" + predicate + ") IS TRUE")) {
            while (rows.next()) {
                ids.add((int) rows.getLong(1));
            }
        }
        return ids;
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = duck.createStatement()) {
            statement.execute(sql);
        }
    }

    @Override
    public void close() throws SQLException {
        palette.close();
        duck.close();
        allocator.close();
    }
}
