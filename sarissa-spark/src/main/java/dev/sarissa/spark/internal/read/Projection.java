package dev.sarissa.spark.internal.read;

import static java.util.Objects.requireNonNull;

import dev.sarissa.Scan;
import dev.sarissa.spark.internal.types.Columns;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * The columns that Spark asks for, and how each is made from those that are read.
 *
 * @param fragment the name of the metadata column of fragment ids
 * @param original the name of the metadata column that repeats the whole row
 */
record Projection(StructType schema, String fragment, String original) implements Serializable {

    /** The table's columns that it needs, in the order in which they are read. */
    List<String> stored() {
        return Stream.of(schema.fields())
                .flatMap(field -> field.name().equals(original)
                        ? Stream.of(((StructType) field.dataType()).fieldNames())
                        : Stream.of(field.name().equals(fragment) ? Scan.ROW_ADDRESS : field.name()))
                .distinct()
                .toList();
    }

    ColumnarBatch show(VectorSchemaRoot batch) {
        Map<String, FieldVector> vectors = new HashMap<>();
        for (int i = 0; i < batch.getFieldVectors().size(); i++) {
            vectors.put(batch.getSchema().getFields().get(i).getName(), batch.getVector(i));
        }
        return new ColumnarBatch(columns(schema, vectors), batch.getRowCount());
    }

    private ColumnVector[] columns(StructType fields, Map<String, FieldVector> vectors) {
        return Stream.of(fields.fields()).map(field -> column(field, vectors)).toArray(ColumnVector[]::new);
    }

    private ColumnVector column(StructField field, Map<String, FieldVector> vectors) {
        if (field.name().equals(fragment)) {
            return Columns.fragmentIds(Columns.of(DataTypes.LongType, requireNonNull(vectors.get(Scan.ROW_ADDRESS))));
        } else if (field.name().equals(original)) {
            StructType row = (StructType) field.dataType();
            return Columns.struct(row, columns(row, vectors));
        }
        return Columns.of(field.dataType(), requireNonNull(vectors.get(field.name())));
    }
}
