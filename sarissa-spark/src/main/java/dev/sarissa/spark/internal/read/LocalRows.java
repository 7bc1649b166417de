package dev.sarissa.spark.internal.read;

import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;

/** Rows that the driver already has. */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
public record LocalRows(StructType readSchema, InternalRow[] rows) implements LocalScan {
    /** Each row holds Java's forms of its values, such as strings, instants and lists. */
    public static LocalRows of(StructType schema, Stream<Row> rows) {
        scala.Function1<Object, Object> convert = CatalystTypeConverters.createToCatalystConverter(schema);
        return new LocalRows(
                schema, rows.map(row -> (InternalRow) convert.apply(row)).toArray(InternalRow[]::new));
    }
}
