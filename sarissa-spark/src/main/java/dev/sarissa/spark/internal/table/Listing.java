package dev.sarissa.spark.internal.table;

import dev.sarissa.Job;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.spark.internal.read.FragmentScan;
import dev.sarissa.spark.internal.read.LocalRows;
import dev.sarissa.types.Batches;
import dev.sarissa.work.ReportFields;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table's history, fragments, jobs, tags, or the status or errors of its computed columns, as a table. */
public record Listing(String name, StructType readSchema, Supplier<ScanBuilder> scans) implements SupportsRead {

    /** The listing of this kind, if there is such a kind. */
    public static Optional<Listing> of(String name, String kind, Table table, Supplier<Snapshot> version) {
        return Optional.ofNullable(
                switch (kind.toLowerCase(Locale.ROOT)) {
                    case "history" ->
                        local(
                                name,
                                "version BIGINT, time TIMESTAMP, operation STRING, detail STRING, rows BIGINT, fragments BIGINT, author STRING",
                                () -> table.history().flatMap(Listing::changes));
                    case "jobs" ->
                        local(
                                name,
                                "name STRING, description STRING, done_rows BIGINT, staged_rows BIGINT, pending_rows BIGINT, waiting_rows BIGINT, failed_rows BIGINT, rows_per_second DOUBLE, last_seen TIMESTAMP",
                                () -> table.jobs().stream().map(Listing::job));
                    case "status" ->
                        local(
                                name,
                                "name STRING, inputs ARRAY<STRING>, function_version STRING, description STRING, filter STRING, fresh BIGINT, missing BIGINT, stale BIGINT, waiting BIGINT, failed BIGINT, excluded BIGINT, dropped_inputs ARRAY<STRING>",
                                () -> version.get().status().stream()
                                        .map(status -> ReportFields.of(status.column(), status)));
                    case "errors" ->
                        local(
                                name,
                                "name STRING, _rowid BIGINT, type STRING, message STRING",
                                () -> errors(version.get()));
                    case "tags" ->
                        local(
                                name,
                                "name STRING, version BIGINT",
                                () -> table.tags().entrySet().stream()
                                        .map(tag -> ReportFields.of()
                                                .with("name", tag.getKey())
                                                .with("version", tag.getValue())));
                    case "fragments" -> {
                        FragmentScan scan = new FragmentScan(version.get());
                        yield new Listing(name, scan.readSchema(), () -> () -> scan);
                    }
                    default -> null;
                });
    }

    private static Stream<ReportFields> changes(Version version) {
        return version.changes().stream()
                .map(change -> ReportFields.of(change)
                        .with("version", version.number())
                        .with("time", version.time()));
    }

    private static ReportFields job(Job job) {
        Job.Progress progress = job.progress();
        Job.Activity activity = job.activity();
        return ReportFields.of(progress, activity)
                .with("name", job.name())
                .with("description", job.description())
                .with("failed_rows", Math.max(progress.failedRows(), activity.failedRows()));
    }

    private static Stream<ReportFields> errors(Snapshot version) {
        return version.computedColumns().stream().flatMap(column -> {
            Stream.Builder<ReportFields> rows = Stream.builder();
            Batches.drain(version.errors(column.name()), batch -> {
                for (int row = 0; row < batch.getRowCount(); row++) {
                    ReportFields fields = ReportFields.of().with("name", column.name());
                    for (FieldVector cells : batch.getFieldVectors()) {
                        Object value = cells.getObject(row);
                        fields.with(cells.getName(), value instanceof Long ? value : value.toString());
                    }
                    rows.add(fields);
                }
            });
            return rows.build();
        });
    }

    /** A limit is pushed down, since each version of the history costs a request. */
    private static Listing local(String name, String columns, Supplier<Stream<ReportFields>> rows) {
        StructType schema = StructType.fromDDL(columns);
        return new Listing(name, schema, () -> new SupportsPushDownLimit() {
            private long limit = Long.MAX_VALUE;

            @Override
            public boolean pushLimit(int count) {
                limit = count;
                return true;
            }

            @Override
            public LocalScan build() {
                return LocalRows.of(schema, rows.get().limit(limit));
            }
        });
    }

    @Override
    public Column[] columns() {
        return SarissaTable.columns(readSchema);
    }

    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.of(TableCapability.BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        return scans.get();
    }
}
