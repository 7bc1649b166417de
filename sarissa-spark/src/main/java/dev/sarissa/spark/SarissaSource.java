package dev.sarissa.spark;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.session.Options;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.spark.internal.table.AbsentTable;
import dev.sarissa.spark.internal.table.ChangesTable;
import dev.sarissa.spark.internal.table.Definition;
import dev.sarissa.spark.internal.table.Frames;
import dev.sarissa.spark.internal.table.PreparedTable;
import dev.sarissa.spark.internal.table.SarissaTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** The data source behind {@code format("sarissa")}, which names tables by their locations. */
public final class SarissaSource implements TableProvider, DataSourceRegister, CreatableRelationProvider {
    /** Spark makes one when a read or a write names the format. */
    public SarissaSource() {}

    @Override
    public String shortName() {
        return SarissaTable.FORMAT;
    }

    @Override
    public boolean supportsExternalMetadata() {
        return true;
    }

    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
        return CatalogV2Util.v2ColumnsToStructType(load(new Options(options)).columns());
    }

    @Override
    public org.apache.spark.sql.connector.catalog.Table getTable(
            StructType schema, Transform[] partitioning, Map<String, String> properties) {
        Options options = new Options(properties);
        Settings settings = Settings.current(Map.of());
        return settings.driverSession().exists(path(options))
                ? load(options)
                : new AbsentTable(path(options), settings, schema, Definition.clusterColumns(partitioning));
    }

    private static String path(Options options) {
        return options.text("path")
                .orElseThrow(
                        () -> new InvalidInputException(
                                "Give the location of one table, as in load(path) or save(path). To name tables, use a SarissaCatalog."));
    }

    private static SupportsRead load(Options options) {
        Settings settings = Settings.current(Map.of());
        Table table = settings.driverSession().open(path(options));
        List<Snapshot> asked = new ArrayList<>();
        options.text("versionAsOf").ifPresent(version -> asked.add(SarissaTable.versionOrTag(table, version)));
        options.text(ChangesTable.UNTIL).ifPresent(version -> asked.add(SarissaTable.versionOrTag(table, version)));
        options.text("timestampAsOf").ifPresent(time -> asked.add(table.asOf(instant(time))));
        if (options.text("staged").isPresent()) {
            asked.add(table.staged(
                    options.names("staged").stream().map(table::openJob).toArray(Job[]::new)));
        }
        if (asked.size() > 1) {
            throw new InvalidInputException("Give only one of versionAsOf, timestampAsOf, changes_until and staged.");
        }
        Snapshot version = asked.isEmpty() ? table.latest() : asked.get(0);
        Source source = Source.of(settings, table, version);
        return options.text(ChangesTable.SINCE)
                .<SupportsRead>map(since -> ChangesTable.of(table.location(), source, since))
                .orElseGet(() -> new SarissaTable(table.location(), source));
    }

    private static Instant instant(String time) {
        Option<Object> micros = DateTimeUtils.stringToTimestamp(
                UTF8String.fromString(time),
                DateTimeUtils.getZoneId(SQLConf.get().sessionLocalTimeZone()));
        if (micros.isEmpty()) {
            throw new InvalidInputException(
                    "'timestampAsOf' must be a time such as 2026-01-31 12:00:00, but is '%s'.".formatted(time));
        }
        return DateTimeUtils.microsToInstant((Long) micros.get());
    }

    /** Sarissa refuses a type itself, and says what to use instead. */
    @Override
    public boolean supportsDataType(DataType type) {
        return true;
    }

    /** Creates a table with its rows, in any save mode. Spark calls it only for a location that has no table. */
    @Override
    public BaseRelation createRelation(
            SQLContext context,
            SaveMode mode,
            scala.collection.immutable.Map<String, String> given,
            Dataset<Row> rows) {
        Map<String, String> parameters = CollectionConverters.asJava(
                given instanceof CaseInsensitiveMap<String> map ? map.originalMap() : given);
        Options options = new Options(parameters);
        List<String> clusterColumns = options.text(DataSourceUtils.PARTITIONING_COLUMNS_KEY())
                .map(json -> CollectionConverters.asJava(DataSourceUtils.decodePartitioningColumns(json)))
                .orElse(List.of());
        Definition definition = Definition.of(rows.schema().asNullable(), clusterColumns, options);
        PreparedTable table =
                PreparedTable.creating(path(options), Settings.current(Map.of()), path(options), definition);
        Frames.append(rows, table, parameters);
        table.commitStagedChanges();
        return new BaseRelation() {
            @Override
            public SQLContext sqlContext() {
                return context;
            }

            @Override
            public StructType schema() {
                return definition.columns();
            }
        };
    }
}
