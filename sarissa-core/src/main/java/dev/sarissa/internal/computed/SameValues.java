package dev.sarissa.internal.computed;

import dev.sarissa.types.Layouts;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.ElementAddressableVector;
import org.apache.arrow.vector.FieldVector;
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
        if (Layouts.isList(left)) {
            int from = Math.toIntExact(Layouts.start(left, leftRow));
            int to = Math.toIntExact(Layouts.start(right, rightRow));
            int count = Math.toIntExact(Layouts.length(left, leftRow));
            FieldVector leftItems = Layouts.items(left);
            FieldVector rightItems = Layouts.items(right);
            return count == Layouts.length(right, rightRow)
                    && IntStream.range(0, count).allMatch(i -> at(leftItems, from + i, rightItems, to + i));
        }
        return left instanceof StructVector fields
                && IntStream.range(0, fields.size())
                        .allMatch(i -> at(child(fields, i), leftRow, child((StructVector) right, i), rightRow));
    }

    private static FieldVector child(StructVector struct, int index) {
        return (FieldVector) struct.getChildByOrdinal(index);
    }
}
