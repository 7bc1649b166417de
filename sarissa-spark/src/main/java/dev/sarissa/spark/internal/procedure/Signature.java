package dev.sarissa.spark.internal.procedure;

import dev.sarissa.spark.internal.read.LocalRows;
import dev.sarissa.spark.internal.table.Frames;
import dev.sarissa.spark.internal.table.Warehouse;
import dev.sarissa.work.ReportFields;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A procedure that takes a table and returns one row.
 *
 * @param result the columns of that row, in SQL. The body gives a field of each name
 */
record Signature(
        String name,
        String description,
        List<ProcedureParameter> parameters,
        String result,
        Function<Arguments, ReportFields> body) {

    static Signature of(
            String name,
            String description,
            String result,
            Function<Arguments, ReportFields> body,
            ProcedureParameter... rest) {
        return new Signature(
                name,
                description,
                Stream.concat(Stream.of(required("table", "STRING")), Stream.of(rest))
                        .toList(),
                result,
                body);
    }

    static ProcedureParameter required(String name, String type) {
        return ProcedureParameter.in(name, DataType.fromDDL(type)).build();
    }

    static ProcedureParameter optional(String name, String type) {
        return optional(name, type, "NULL");
    }

    static ProcedureParameter optional(String name, String type, String defaultSql) {
        return ProcedureParameter.in(name, DataType.fromDDL(type))
                .defaultValue("CAST(%s AS %s)".formatted(defaultSql, type))
                .build();
    }

    /** Spark casts no interval to one of other units, so a parameter takes those of the call's own. */
    private Signature withIntervalsOf(StructType input) {
        Optional<DataType> given = Stream.of(input.fields())
                .map(StructField::dataType)
                .filter(DayTimeIntervalType.class::isInstance)
                .findFirst();
        List<ProcedureParameter> fitted = parameters.stream()
                .map(parameter -> given.isPresent() && parameter.dataType() instanceof DayTimeIntervalType
                        ? optional(parameter.name(), given.get().sql())
                        : parameter)
                .toList();
        return new Signature(name, description, fitted, result, body);
    }

    /** The procedure in one catalog. */
    record Bound(Signature signature, Warehouse warehouse) implements UnboundProcedure, BoundProcedure {
        @Override
        public String name() {
            return signature.name;
        }

        @Override
        public String description() {
            return signature.description;
        }

        @Override
        public BoundProcedure bind(StructType input) {
            return new Bound(signature.withIntervalsOf(input), warehouse);
        }

        @Override
        public ProcedureParameter[] parameters() {
            return signature.parameters.toArray(ProcedureParameter[]::new);
        }

        @Override
        public String toString() {
            return name();
        }

        @Override
        public boolean isDeterministic() {
            return false;
        }

        @Override
        public Iterator<Scan> call(InternalRow input) {
            Arguments arguments = new Arguments(warehouse, signature.parameters, input);
            List<String> table = arguments.tableName();
            ReportFields row;
            try {
                row = signature.body.apply(arguments);
            } finally { // One that fails may have made some of its commits.
                Frames.recache(SparkSession.active(), warehouse.catalog(), table);
            }
            return List.<Scan>of(LocalRows.of(StructType.fromDDL(signature.result), Stream.of(row)))
                    .iterator();
        }
    }
}
