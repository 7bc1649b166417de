package dev.sarissa.internal.computed;

import java.util.stream.IntStream;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.ElementAddressableVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.StructVector;

/** Compares two values of one type bit for bit, so that NaN equals itself and -0.0 differs from 0.0. */
public final class SameValues {
    private SameValues() {}

    public static boolean at(FieldVector left, int leftRow, FieldVector right, int rightRow) {
        if (left.isNull(leftRow) || right.isNull(rightRow)) {
            return left.isNull(leftRow) && right.isNull(rightRow);
        }
        if (left instanceof BitVector bits) {
            return bits.get(leftRow) == ((BitVector) right).get(rightRow);
        }
        if (left instanceof ElementAddressableVector values) {
            return values.getDataPointer(leftRow).equals(((ElementAddressableVector) right).getDataPointer(rightRow));
        }
        if (left instanceof BaseListVector || left instanceof LargeListVector) {
            int from = start(left, leftRow);
            int to = start(right, rightRow);
            int count = start(left, leftRow + 1) - from;
            FieldVector leftItems = left.getChildrenFromFields().get(0);
            FieldVector rightItems = right.getChildrenFromFields().get(0);
            return count == start(right, rightRow + 1) - to
                    && IntStream.range(0, count).allMatch(i -> at(leftItems, from + i, rightItems, to + i));
        }
        return left instanceof StructVector fields
                && IntStream.range(0, fields.size())
                        .allMatch(i -> at(child(fields, i), leftRow, child((StructVector) right, i), rightRow));
    }

    private static FieldVector child(StructVector struct, int index) {
        return (FieldVector) struct.getChildByOrdinal(index);
    }

    private static int start(FieldVector list, int row) {
        return list instanceof LargeListVector large
                ? Math.toIntExact(large.getElementStartIndex(row))
                : ((BaseListVector) list).getElementStartIndex(row);
    }
}
