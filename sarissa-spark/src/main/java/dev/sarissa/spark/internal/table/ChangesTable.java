package dev.sarissa.spark.internal.table;

import dev.sarissa.Changes;
import dev.sarissa.WriteOptions;
import dev.sarissa.spark.internal.read.ChangeScan;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.session.Options;
import dev.sarissa.spark.internal.types.SparkTypes;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The rows that have changed between two versions, as a table.
 *
 * @param source the later version
 */
public record ChangesTable(String name, Source source, Changes changes) implements SupportsRead {
    public static final String SINCE = "changes_since";
    public static final String UNTIL = "changes_until";
    public static final String CHANGED_IN = "changed_in";

    private static final String NAME_PREFIX = SINCE + "_";
    private static final List<String> NAMED_OPTIONS =
            List.of("versionAsOf", "timestampAsOf", CHANGED_IN, SarissaTable.SPLIT_ROWS);
    private static final List<String> PATH_OPTIONS =
            Stream.concat(Stream.of(SINCE, UNTIL), NAMED_OPTIONS.stream()).toList();

    /** {@code since} is a version's number or a tag. */
    public static ChangesTable of(String name, Source until, String since) {
        long first = SarissaTable.versionOrTag(until.table(), since).version();
        Changes all = until.table().changes(first, until.snapshot().version());
        return new ChangesTable(name, until, all.select(List.of(until.schema().fieldNames())));
    }

    /**
     * The version or tag in a name such as {@code changes_since_3}. It is no option there, as Spark gives every mention of a name
     * in one query the options of the first.
     */
    public static Optional<String> sinceIn(String name) {
        return name.regionMatches(true, 0, NAME_PREFIX, 0, NAME_PREFIX.length())
                ? Optional.of(name.substring(NAME_PREFIX.length()))
                : Optional.empty();
    }

    @Override
    public Column[] columns() {
        return SarissaTable.columns(SparkTypes.require(changes.schema()));
    }

    @Override
    public Set<TableCapability> capabilities() {
        return EnumSet.of(TableCapability.BATCH_READ);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
        Options options =
                new Options(given).only("option for changes", given.containsKey("path") ? PATH_OPTIONS : NAMED_OPTIONS);
        Changes watched = options.text(CHANGED_IN).isPresent() ? changes.changedIn(options.names(CHANGED_IN)) : changes;
        int splitRows =
                options.count(SarissaTable.SPLIT_ROWS, WriteOptions.defaults().rowsPerFragment());
        StructType whole = SparkTypes.require(changes.schema());
        return new SupportsPushDownRequiredColumns() {
            private StructType schema = whole;

            /** Columns are read whole, with the nested fields that Spark has pruned. */
            @Override
            public void pruneColumns(StructType required) {
                schema = new StructType(
                        Stream.of(required.fieldNames()).map(whole::apply).toArray(StructField[]::new));
            }

            @Override
            public Scan build() {
                return new ChangeScan(source, watched, schema, splitRows);
            }
        };
    }

    @Override
    public String toString() {
        return name;
    }
}
