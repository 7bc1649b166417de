package dev.sarissa.spark.internal.read;

import dev.sarissa.work.ReportFields;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Rows that the driver already has. */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
public record LocalRows(StructType readSchema, InternalRow[] rows) implements LocalScan {
    /** Each column is the field of its name. Those hold Java's forms of their values, such as strings, instants and lists. */
    public static LocalRows of(StructType schema, Stream<ReportFields> rows) {
        scala.Function1<Object, Object> convert = CatalystTypeConverters.createToCatalystConverter(schema);
        return new LocalRows(
                schema,
                rows.map(fields -> (InternalRow) convert.apply(row(schema, fields)))
                        .toArray(InternalRow[]::new));
    }

    private static Row row(StructType schema, ReportFields fields) {
        if (!fields.keySet().containsAll(List.of(schema.fieldNames()))) {
            throw new IllegalStateException("The fields %s lack some of %s".formatted(fields.keySet(), schema.sql()));
        }
        return RowFactory.create(Stream.of(schema.fields())
                .map(column -> value(column.dataType(), fields.get(column.name())))
                .toArray());
    }

    private static @Nullable Object value(DataType type, @Nullable Object value) {
        return type instanceof ArrayType array
                        && array.elementType() instanceof StructType struct
                        && value instanceof List<?> items
                ? items.stream().map(item -> row(struct, (ReportFields) item)).toList()
                : value;
    }
}
