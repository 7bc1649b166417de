package dev.sarissa.spark.internal.read;

import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;

/** Rows that the driver already has. */
public final class LocalRows implements LocalScan {
    private final StructType schema;
    private final InternalRow[] rows;

    /** Each row holds Java's forms of its values, such as strings, instants and lists. */
    public LocalRows(StructType schema, Stream<Row> rows) {
        scala.Function1<Object, Object> convert = CatalystTypeConverters.createToCatalystConverter(schema);
        this.schema = schema;
        this.rows = rows.map(row -> (InternalRow) convert.apply(row)).toArray(InternalRow[]::new);
    }

    @Override
    public StructType readSchema() {
        return schema;
    }

    @Override
    public InternalRow[] rows() {
        return rows;
    }
}
