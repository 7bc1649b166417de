package dev.sarissa.spark.internal.types;

import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A view of an Arrow vector's memory as a Spark column. It is valid for as long as its batch, and owns nothing. Each
 * layout overrides the getters of the types that it serves.
 */
class ArrowColumn extends ColumnVector {
    private final int nulls;
    private final boolean allNull;
    private final long validity;

    /** A column with no nulls. */
    ArrowColumn(DataType type) {
        super(type);
        nulls = 0;
        allNull = false;
        validity = 0;
    }

    ArrowColumn(DataType type, FieldVector vector) {
        super(type);
        nulls = vector.getNullCount();
        allNull = nulls == vector.getValueCount();
        validity = allNull ? 0 : vector.getValidityBuffer().memoryAddress();
    }

    static boolean bit(long address, int index) {
        return (Platform.getByte(null, address + (index >>> 3)) >> (index & 7) & 1) != 0;
    }

    @Override
    public final boolean hasNull() {
        return nulls > 0;
    }

    @Override
    public final int numNulls() {
        return nulls;
    }

    @Override
    public final boolean isNullAt(int row) {
        return nulls > 0 && (allNull || !bit(validity, row));
    }

    @Override
    public final void close() {}

    private UnsupportedOperationException wrongType() {
        return new UnsupportedOperationException("The column is " + type.sql());
    }

    @Override
    public boolean getBoolean(int row) {
        throw wrongType();
    }

    @Override
    public byte getByte(int row) {
        throw wrongType();
    }

    @Override
    public short getShort(int row) {
        throw wrongType();
    }

    @Override
    public int getInt(int row) {
        throw wrongType();
    }

    @Override
    public long getLong(int row) {
        throw wrongType();
    }

    @Override
    public float getFloat(int row) {
        throw wrongType();
    }

    @Override
    public double getDouble(int row) {
        throw wrongType();
    }

    @Override
    public @Nullable Decimal getDecimal(int row, int precision, int scale) {
        throw wrongType();
    }

    @Override
    public @Nullable UTF8String getUTF8String(int row) {
        throw wrongType();
    }

    @Override
    public byte @Nullable [] getBinary(int row) {
        throw wrongType();
    }

    @Override
    public @Nullable ColumnarArray getArray(int row) {
        throw wrongType();
    }

    @Override
    public @Nullable ColumnarMap getMap(int row) {
        throw wrongType();
    }

    @Override
    public ColumnVector getChild(int ordinal) {
        throw wrongType();
    }
}
