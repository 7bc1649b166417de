package dev.sarissa.spark.internal.table;

import dev.sarissa.InvalidInputException;
import dev.sarissa.TableOptions;
import dev.sarissa.spark.internal.session.Options;
import dev.sarissa.spark.internal.types.ArrowTypes;
import dev.sarissa.spark.internal.types.SparkTypes;
import dev.sarissa.types.NearNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A new table's schema and options, from what a {@code CREATE TABLE} or a first write says. */
public record Definition(StructType columns, Schema schema, TableOptions options) {
    static final String VECTOR_SIZE = "vector_size.";
    static final List<String> PROPERTIES =
            List.of(VECTOR_SIZE, "summary_columns", "max_node_bytes", "max_children_per_node", "coordinator");

    /** Refuses a property, a provider or a kind of partitioning that a table cannot have. */
    public static Definition of(TableInfo info) {
        Map<String, String> properties = new HashMap<>();
        info.properties()
                .forEach((key, value) -> properties.put(key.replaceFirst("^" + TableCatalog.OPTION_PREFIX, ""), value));
        String provider = properties.remove(TableCatalog.PROP_PROVIDER);
        if (provider != null && !provider.equalsIgnoreCase(SarissaTable.FORMAT)) {
            throw new InvalidInputException(
                    "This catalog holds Sarissa tables, not %s ones. Say USING sarissa, or nothing."
                            .formatted(provider));
        }
        if (properties.containsKey(TableCatalog.PROP_LOCATION) || properties.containsKey("path")) {
            throw new InvalidInputException(
                    "A table lives where its name says. Use the location as the name, as in catalog.`/data/table`.");
        }
        properties.remove(TableCatalog.PROP_OWNER);
        properties.remove(TableCatalog.PROP_TABLE_TYPE);
        List<String> known = Stream.concat(PROPERTIES.stream(), Stream.of(TableCatalog.PROP_COMMENT))
                .toList();
        return of(
                info.schema(),
                clusterColumns(info.partitions()),
                new Options(properties).only("table property", known));
    }

    public static Definition of(StructType columns, List<String> clusterColumns, Options given) {
        StructField[] fields = columns.fields().clone();
        List<String> names = List.of(columns.fieldNames());
        for (String name : given.suffixes(VECTOR_SIZE)) {
            int position = names.indexOf(name);
            if (position < 0) {
                throw new InvalidInputException("'%s%s' names no column of the table.%s"
                        .formatted(VECTOR_SIZE, name, NearNames.suggest(name, names)));
            }
            fields[position] = ArrowTypes.asVector(fields[position], given.count(VECTOR_SIZE + name, 0));
        }
        Map<String, String> metadata = given.text(TableCatalog.PROP_COMMENT)
                .map(comment -> Map.of(TableCatalog.PROP_COMMENT, comment))
                .orElse(Map.of());
        Schema schema = new Schema(Stream.of(fields).map(ArrowTypes::field).toList(), metadata);
        TableOptions usual = TableOptions.defaults();
        TableOptions options = usual.withClusterColumns(clusterColumns.stream()
                        .map(name -> resolved(name, names))
                        .toList())
                .withSummaryColumns(given.names("summary_columns"))
                .withMaxNodeBytes(given.count("max_node_bytes", usual.maxNodeBytes()))
                .withMaxChildrenPerNode(given.count("max_children_per_node", usual.maxChildrenPerNode()));
        return new Definition(
                SparkTypes.require(schema),
                schema,
                given.text("coordinator").map(options::withCoordinator).orElse(options));
    }

    /** {@code partitionBy} passes names on as they were typed: in any case, and perhaps quoted. */
    private static String resolved(String name, List<String> columns) {
        return columns.contains(name)
                ? name
                : columns.stream()
                        .filter(column -> name.equalsIgnoreCase(column) || name.equalsIgnoreCase("`" + column + "`"))
                        .findFirst()
                        .orElse(name);
    }

    public static List<String> clusterColumns(Transform[] partitions) {
        return Stream.of(partitions)
                .map(transform -> {
                    if (!transform.name().equals("identity")) {
                        throw new InvalidInputException(
                                "Cannot partition by %s. Store that value in a column of its own, and partition by the column."
                                        .formatted(transform.describe()));
                    }
                    return String.join(".", transform.references()[0].fieldNames());
                })
                .toList();
    }
}
