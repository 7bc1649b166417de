package dev.sarissa.spark.internal.types;

import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** Tells whether a cell was changed. Unlike SQL's equality, it tells -0.0 from 0.0 and ignores collations. */
public final class Cells {
    private Cells() {}

    public static boolean same(DataType type, SpecializedGetters a, SpecializedGetters b, int ordinal) {
        if (a.isNullAt(ordinal) || b.isNullAt(ordinal)) {
            return a.isNullAt(ordinal) && b.isNullAt(ordinal);
        } else if (type instanceof FloatType) {
            return Float.compare(a.getFloat(ordinal), b.getFloat(ordinal)) == 0;
        } else if (type instanceof ArrayType array) {
            return sameItems(array.elementType(), a.getArray(ordinal), b.getArray(ordinal));
        } else if (type instanceof MapType map) {
            MapData left = a.getMap(ordinal);
            MapData right = b.getMap(ordinal);
            return sameItems(map.keyType(), left.keyArray(), right.keyArray())
                    && sameItems(map.valueType(), left.valueArray(), right.valueArray());
        } else if (type instanceof StructType struct) {
            InternalRow left = a.getStruct(ordinal, struct.size());
            InternalRow right = b.getStruct(ordinal, struct.size());
            return IntStream.range(0, struct.size())
                    .allMatch(i -> same(struct.apply(i).dataType(), left, right, i));
        } else if (type instanceof StringType) {
            return a.getUTF8String(ordinal).binaryEquals(b.getUTF8String(ordinal));
        }
        return Objects.deepEquals(a.get(ordinal, type), b.get(ordinal, type));
    }

    private static boolean sameItems(DataType type, ArrayData a, ArrayData b) {
        boolean same = a.numElements() == b.numElements();
        for (int i = 0; same && i < a.numElements(); i++) {
            same = same(type, a, b, i);
        }
        return same;
    }
}
