package dev.sarissa.spark.internal.table;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.spark.internal.read.Pushdown;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.read.SplitLimits;
import dev.sarissa.spark.internal.session.Options;
import dev.sarissa.spark.internal.types.SparkTypes;
import dev.sarissa.spark.internal.write.EditTerms;
import dev.sarissa.spark.internal.write.RowChange;
import dev.sarissa.spark.internal.write.WriteModes;
import dev.sarissa.spark.internal.write.WriteSettings;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table. Every task of a query reads this version, whatever is committed meanwhile.
 *
 * @param terms those of the one statement whose target it is
 * @param omitted the columns that the new rows of that statement leave out
 */
public record SarissaTable(String name, Source source, EditTerms terms, List<String> omitted)
        implements SupportsRead, SupportsWrite, SupportsRowLevelOperations, SupportsMetadataColumns, TruncatableTable {
    public static final String FORMAT = "sarissa";
    public static final String PENDING = "pending";
    public static final String SPLIT_ROWS = "split_rows";

    /** A write may be the one that creates its table, so the same code can name that table's properties every time. */
    private static final List<String> WRITE_OPTIONS = Stream.concat(
                    WriteSettings.NAMES.stream(), Definition.PROPERTIES.stream())
            .toList();

    private static final List<String> READ_OPTIONS = List.of(
            "versionAsOf",
            "timestampAsOf",
            "staged",
            PENDING,
            "split_bytes",
            SPLIT_ROWS,
            ChangesTable.SINCE,
            ChangesTable.UNTIL,
            ChangesTable.CHANGED_IN);

    public SarissaTable(String name, Source source) {
        this(name, source, EditTerms.UNKNOWN, List.of());
    }

    /** The version that a number or a tag names. */
    public static Snapshot versionOrTag(Table table, String version) {
        return version.matches("-?\\d{1,18}") ? table.version(Long.parseLong(version)) : table.tagged(version);
    }

    public static WriteSettings writeSettings(Map<String, String> options) {
        return WriteSettings.of(new Options(options).only("write option", WRITE_OPTIONS));
    }

    static Transform[] partitioning(List<String> clusterColumns) {
        return clusterColumns.stream()
                .map(column -> Expressions.identity(QuotingUtils.quoteIdentifier(column)))
                .toArray(Transform[]::new);
    }

    static Column[] columns(StructType schema) {
        return CatalogV2Util.structTypeToV2Columns(schema);
    }

    @Override
    public String id() {
        return source.table().id();
    }

    @Override
    public String version() {
        return Long.toString(source.snapshot().version());
    }

    @Override
    public Column[] columns() {
        return columns(source.schema());
    }

    @Override
    public Transform[] partitioning() {
        return partitioning(source.snapshot().clusterColumns());
    }

    @Override
    public Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>();
        properties.put(TableCatalog.PROP_PROVIDER, FORMAT);
        properties.put(TableCatalog.PROP_LOCATION, source.table().location());
        String comment = source.snapshot().schema().getCustomMetadata().get(TableCatalog.PROP_COMMENT);
        if (comment != null) {
            properties.put(TableCatalog.PROP_COMMENT, comment);
        }
        for (StructField field : source.schema().fields()) {
            if (field.metadata().contains(SparkTypes.VECTOR_SIZE)) {
                properties.put(
                        Definition.VECTOR_SIZE + field.name(),
                        Long.toString(field.metadata().getLong(SparkTypes.VECTOR_SIZE)));
            }
        }
        return properties;
    }

    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.of(
                TableCapability.BATCH_READ,
                TableCapability.BATCH_WRITE,
                TableCapability.STREAMING_WRITE,
                TableCapability.TRUNCATE,
                TableCapability.OVERWRITE_BY_FILTER,
                TableCapability.AUTOMATIC_SCHEMA_EVOLUTION);
    }

    @Override
    public MetadataColumn[] metadataColumns() {
        return new MetadataColumn[] {
            new Hidden(Scan.ROW_ID, DataTypes.LongType, false, "The row's id, which it keeps for life", "{}"),
            new Hidden(Scan.ROW_ADDRESS, DataTypes.LongType, false, "The row's address in this version", "{}"),
            new Hidden(source.fragmentColumn(), DataTypes.LongType, false, "The id of the row's fragment", "{}"),
            new Hidden(
                    source.originalColumn(),
                    source.schema(),
                    true,
                    "The row before an update",
                    "{\"%s\": false}".formatted(MetadataColumn.PRESERVE_ON_DELETE))
        };
    }

    private record Hidden(String name, DataType dataType, boolean isNullable, String comment, String metadataInJSON)
            implements MetadataColumn {}

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
        Options options = new Options(given).only("read option", READ_OPTIONS);
        if (Stream.of(ChangesTable.SINCE, ChangesTable.UNTIL, ChangesTable.CHANGED_IN)
                .anyMatch(given::containsKey)) {
            throw new InvalidInputException(
                    "To read changes, name the table TABLE.changes_since_VERSION, or give the option"
                            + " 'changes_since' to format(\"sarissa\").load(path).");
        }
        if (options.text("staged").isPresent() && source.snapshot().isCommitted()) {
            throw new InvalidInputException("The option 'staged' changes a table's columns, so it needs"
                    + " format(\"sarissa\").load(path) rather than a catalog's name.");
        }
        if (options.text(PENDING).isPresent()
                && Stream.of("versionAsOf", "timestampAsOf", "staged")
                        .anyMatch(other -> options.text(other).isPresent())) {
            throw new InvalidInputException("The option 'pending' reads the latest version. Give no other with it.");
        }
        Source rows = options.text(PENDING)
                .flatMap(job -> source.table().jobs().stream()
                        .filter(open -> open.name().equals(job))
                        .findFirst())
                .map(job -> source.showing(job.remaining()))
                .orElse(source);
        int splitRows = options.count(SPLIT_ROWS, 0);
        return new Pushdown(
                rows,
                new SplitLimits(options.bytes("split_bytes", 0), splitRows > 0 ? splitRows : Long.MAX_VALUE),
                scan -> {});
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        return new WriteModes(source, info, writeSettings(info.options()).omitting(omitted), terms);
    }

    @Override
    public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
        return () -> new RowChange(source, info.command(), terms, omitted);
    }

    @Override
    public boolean truncateTable() {
        source.table().overwrite(List.of());
        return true;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SarissaTable that && source.isSame(that.source);
    }

    @Override
    public int hashCode() {
        return id().hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
