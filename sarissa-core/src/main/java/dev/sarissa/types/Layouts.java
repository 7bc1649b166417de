package dev.sarissa.types;

import dev.sarissa.InvalidInputException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.LargeListViewVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Finds a slot's values in each of Arrow's layouts, for which its own vectors share no interface. */
final class Layouts {
    private Layouts() {}

    /** The vector that holds the values of an extension type, or else the vector itself. */
    static FieldVector storage(FieldVector vector) {
        return vector instanceof ExtensionTypeVector<?> extension ? storage(extension.getUnderlyingVector()) : vector;
    }

    /** Whether a field has the type of its dictionary's indices, rather than that of its values. */
    static boolean isIndices(Field field) {
        return field.getDictionary() != null
                && field.getType().equals(field.getDictionary().getIndexType());
    }

    /** The values of the dictionary that a vector holds indices of, or null if it holds values itself. */
    static @Nullable FieldVector dictionary(FieldVector vector, DictionaryProvider dictionaries) {
        if (!(vector instanceof BaseIntVector) || !isIndices(vector.getField())) {
            return null;
        }
        Dictionary dictionary =
                dictionaries.lookup(vector.getField().getDictionary().getId());
        if (dictionary == null) {
            throw noDictionary(vector.getName());
        }
        return dictionary.getVector();
    }

    static InvalidInputException noDictionary(String column) {
        return new InvalidInputException(
                ("Column '%s' has the indices of a dictionary, but not its values. Give the rows as an ArrowReader,"
                                + " which has both, or use the type of the values.")
                        .formatted(column));
    }

    /** Whether a vector is a list of any kind, or a map. */
    static boolean isList(FieldVector vector) {
        return vector instanceof ListVector
                || vector instanceof LargeListVector
                || vector instanceof FixedSizeListVector
                || isListView(vector);
    }

    static FieldVector items(FieldVector list) {
        return list.getChildrenFromFields().get(0);
    }

    static boolean isListView(FieldVector vector) {
        return vector instanceof ListViewVector || vector instanceof LargeListViewVector;
    }

    /** Whether a vector has strings or binaries one after another, with offsets. */
    static boolean isPackedBytes(FieldVector vector) {
        return vector instanceof BaseVariableWidthVector || vector instanceof BaseLargeVariableWidthVector;
    }

    static int offsetBytes(FieldVector vector) {
        boolean large = vector instanceof BaseLargeVariableWidthVector
                || vector instanceof LargeListVector
                || vector instanceof LargeListViewVector;
        return large ? Long.BYTES : Integer.BYTES;
    }

    /** Where a slot's items or packed bytes start. */
    static long start(FieldVector vector, int slot) {
        return vector instanceof FixedSizeListVector list
                ? (long) slot * list.getListSize()
                : number(vector.getOffsetBuffer(), slot, offsetBytes(vector));
    }

    /** How many items or packed bytes a slot has. */
    static long length(FieldVector vector, int slot) {
        return isListView(vector)
                ? number(sizes(vector), slot, offsetBytes(vector))
                : start(vector, slot + 1) - start(vector, slot);
    }

    static ArrowBuf sizes(FieldVector listView) {
        return listView instanceof ListViewVector list
                ? list.getSizeBuffer()
                : ((LargeListViewVector) listView).getSizeBuffer();
    }

    /** The slot after the last one of a run. */
    static long runEnd(RunEndEncodedVector vector, int run) {
        return ((BaseIntVector) vector.getRunEndsVector()).getValueAsLong(run);
    }

    /** One of a buffer's signed numbers of 1, 2, 4 or 8 bytes. */
    static long number(ArrowBuf buffer, long index, int bytes) {
        return switch (bytes) {
            case Byte.BYTES -> buffer.getByte(index);
            case Short.BYTES -> buffer.getShort(index * bytes);
            case Integer.BYTES -> buffer.getInt(index * bytes);
            default -> buffer.getLong(index * bytes);
        };
    }
}
