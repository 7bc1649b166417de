package dev.sarissa.internal.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import dev.sarissa.types.ColumnTypes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;

class BoundsCollectorTest {
    @Test
    void boundsAreTheUnionOfEachValuesOwn() {
        List<Field> fields = SampleFields.all();
        for (int seed = 0; seed < 40; seed++) {
            double nulls = List.of(0.0, 0.3, 0.9, 1.0).get(seed % 4);
            RandomBatches random = new RandomBatches(seed, depth -> nulls, 5);
            BoundsCollector collector = new BoundsCollector(fields);
            List<Bounds> expected = new ArrayList<>(Collections.nCopies(fields.size(), Bounds.NOTHING));
            for (int rows : List.of(0, 1, seed)) {
                try (BufferAllocator allocator = new RootAllocator();
                        VectorSchemaRoot batch = random.next(fields, rows, allocator)) {
                    collector.add(batch);
                    for (int i = 0; i < fields.size(); i++) {
                        for (int row = 0; row < rows; row++) {
                            expected.set(i, expected.get(i).union(boundsOf(batch.getVector(i), row)));
                        }
                    }
                }
            }
            for (int i = 0; i < fields.size(); i++) {
                assertThat(collector.bounds().get(i))
                        .as("seed %s, %s", seed, fields.get(i))
                        .isEqualTo(expected.get(i));
            }
        }
    }

    /** The bounds of one value, found through Arrow's own accessors. */
    private static Bounds boundsOf(FieldVector vector, int row) {
        if (vector.isNull(row)) {
            return Bounds.ALL_NULL;
        } else if (!ColumnTypes.isComparable(vector.getField())) {
            return new Bounds(false, false, true, new byte[0], null);
        } else if (vector instanceof FloatingPointVector floats) {
            double value = floats.getValueAsDouble(row);
            return Double.isNaN(value)
                    ? new Bounds(false, true, false, new byte[0], null)
                    : just(SortKeys.ofDouble(value));
        }
        return switch (vector.getField().getType().getTypeID()) {
            case Bool -> just(SortKeys.ofBoolean((Boolean) vector.getObject(row)));
            case Decimal -> just(SortKeys.ofBigInteger(((BigDecimal) vector.getObject(row)).unscaledValue()));
            case Utf8, LargeUtf8 -> rounded(vector.getObject(row).toString().getBytes(UTF_8));
            case Binary, LargeBinary, FixedSizeBinary -> rounded((byte[]) vector.getObject(row));
            default -> just(SortKeys.ofBigInteger(integer((BaseFixedWidthVector) vector, row)));
        };
    }

    private static BigInteger integer(BaseFixedWidthVector vector, int row) {
        byte[] bigEndian = new byte[vector.getTypeWidth()];
        for (int i = 0; i < bigEndian.length; i++) {
            bigEndian[i] = vector.getDataBuffer().getByte((row + 1L) * bigEndian.length - 1 - i);
        }
        boolean unsigned = vector.getField().getType() instanceof ArrowType.Int type && !type.getIsSigned();
        return unsigned ? new BigInteger(1, bigEndian) : new BigInteger(bigEndian);
    }

    private static Bounds just(byte[] key) {
        return new Bounds(false, false, true, key, key);
    }

    private static Bounds rounded(byte[] value) {
        return new Bounds(false, false, true, SortKeys.lowerBound(value), SortKeys.upperBound(value));
    }
}
