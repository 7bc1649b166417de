package dev.sarissa.spark.internal.write;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.types.NearNames;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** How Spark spreads and orders rows before they are written. */
record Arrangement(Distribution distribution, List<SortOrder> ordering, int tasks) {

    /** A write that asks Spark for an arrangement. */
    interface Required extends RequiresDistributionAndOrdering {
        Arrangement arrangement();

        @Override
        default Distribution requiredDistribution() {
            return arrangement().distribution();
        }

        @Override
        default SortOrder[] requiredOrdering() {
            return arrangement().ordering().toArray(SortOrder[]::new);
        }

        @Override
        default int requiredNumPartitions() {
            return arrangement().tasks();
        }

        /** Unless the tasks are counted, Spark may split a large share and join small ones. */
        @Override
        default boolean distributionStrictlyRequired() {
            return arrangement().tasks() > 0;
        }
    }

    /** Rows of one cluster value meet in one task. Spark counts tasks only in a shuffle, so others spread by hash. */
    static Arrangement ofNewRows(StructType schema, List<String> cluster, WriteSettings settings) {
        List<String> names = List.of(schema.fieldNames());
        for (String name : settings.sortBy()) {
            if (!names.contains(name)) {
                throw new InvalidInputException("Cannot sort by '%s': the rows have no such column.%s"
                        .formatted(name, NearNames.suggest(name, names)));
            }
        }
        List<SortOrder> ordering = ascending(Stream.concat(cluster.stream(), settings.sortBy().stream()));
        Distribution distribution;
        if (!settings.sortBy().isEmpty()) {
            distribution = Distributions.ordered(ordering.toArray(SortOrder[]::new));
        } else if (!cluster.isEmpty()) {
            distribution = clustered(cluster);
        } else {
            distribution = settings.tasks() > 0 ? clustered(hashable(schema)) : Distributions.unspecified();
        }
        return new Arrangement(distribution, ordering, settings.tasks());
    }

    /** A merge's join scatters each fragment's rows, which would then make a patch in every task. */
    static Arrangement ofEdits(RowLevelOperation.Command command, Source source, WriteSettings settings) {
        boolean merges = command == RowLevelOperation.Command.MERGE;
        Stream<String> order = command == RowLevelOperation.Command.DELETE
                ? Stream.of()
                : Stream.concat(
                        Stream.of(Scan.ROW_ADDRESS),
                        merges ? source.snapshot().clusterColumns().stream() : Stream.of());
        return new Arrangement(
                merges || settings.tasks() > 0
                        ? clustered(List.of(source.fragmentColumn()))
                        : Distributions.unspecified(),
                ascending(order),
                settings.tasks());
    }

    private static List<String> hashable(StructType schema) {
        List<String> names = Stream.of(schema.fields())
                .filter(field -> !field.dataType().existsRecursively(type -> type instanceof MapType))
                .map(StructField::name)
                .toList();
        if (names.isEmpty()) {
            throw new InvalidInputException(
                    "write_tasks needs a column without maps to spread the rows by. Repartition the rows instead.");
        }
        return names;
    }

    private static Distribution clustered(List<String> columns) {
        return Distributions.clustered(columns.stream().map(Arrangement::column).toArray(Expression[]::new));
    }

    private static List<SortOrder> ascending(Stream<String> columns) {
        return columns.distinct()
                .map(name -> Expressions.sort(column(name), SortDirection.ASCENDING))
                .toList();
    }

    static NamedReference column(String name) {
        return Expressions.column(QuotingUtils.quoteIdentifier(name));
    }
}
