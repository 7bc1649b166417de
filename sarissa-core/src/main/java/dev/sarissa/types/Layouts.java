package dev.sarissa.types;

import dev.sarissa.InvalidInputException;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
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

/** Finds and sets a slot's values in each of Arrow's layouts, for which its own vectors share no interface. */
public final class Layouts {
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
    public static boolean isList(FieldVector vector) {
        return vector instanceof ListVector
                || vector instanceof LargeListVector
                || vector instanceof FixedSizeListVector
                || isListView(vector);
    }

    /** The items of all the slots of a list, or the entries of a map. */
    public static FieldVector items(FieldVector list) {
        return list.getChildrenFromFields().get(0);
    }

    static boolean isListView(FieldVector vector) {
        return vector instanceof ListViewVector || vector instanceof LargeListViewVector;
    }

    /** Whether a vector has strings or binaries one after another, with offsets. */
    public static boolean isPackedBytes(FieldVector vector) {
        return vector instanceof BaseVariableWidthVector || vector instanceof BaseLargeVariableWidthVector;
    }

    static int offsetBytes(FieldVector vector) {
        boolean large = vector instanceof BaseLargeVariableWidthVector
                || vector instanceof LargeListVector
                || vector instanceof LargeListViewVector;
        return large ? Long.BYTES : Integer.BYTES;
    }

    /** Where a slot's items or bytes start. The slot after the last gives their end. */
    public static long start(FieldVector vector, long slot) {
        if (vector instanceof BaseFixedWidthVector fixed) {
            return slot * fixed.getTypeWidth();
        }
        return vector instanceof FixedSizeListVector list
                ? slot * list.getListSize()
                : number(vector.getOffsetBuffer(), slot, offsetBytes(vector));
    }

    /** How many items or bytes a slot has. */
    public static long length(FieldVector vector, int slot) {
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
    public static long number(ArrowBuf buffer, long index, int bytes) {
        return switch (bytes) {
            case Byte.BYTES -> buffer.getByte(index);
            case Short.BYTES -> buffer.getShort(index * bytes);
            case Integer.BYTES -> buffer.getInt(index * bytes);
            default -> buffer.getLong(index * bytes);
        };
    }

    /** A slot of 1, 2, 4 or 8 bytes as a signed number. */
    public static long number(BaseFixedWidthVector vector, int slot) {
        return number(vector.getDataBuffer(), slot, vector.getTypeWidth());
    }

    /** Sets such a slot to the low bytes of a number. */
    public static void setNumber(BaseFixedWidthVector vector, int slot, long bits) {
        vector.setIndexDefined(slot);
        ArrowBuf data = vector.getDataBuffer();
        long at = (long) slot * vector.getTypeWidth();
        switch (vector.getTypeWidth()) {
            case Byte.BYTES -> data.setByte(at, (int) bits);
            case Short.BYTES -> data.setShort(at, (int) bits);
            case Integer.BYTES -> data.setInt(at, (int) bits);
            default -> data.setLong(at, bits);
        }
    }

    /** Gives a list its length, and returns the slot of its first item. Slots must be set in ascending order. */
    public static int addList(FieldVector vector, int slot, int length) {
        if (vector instanceof FixedSizeListVector fixed) {
            return fixed.startNewValue(slot);
        } else if (vector instanceof LargeListVector large) {
            int first = Math.toIntExact(large.startNewValue(slot));
            large.endValue(slot, length);
            return first;
        }
        ListVector list = (ListVector) vector;
        int first = list.startNewValue(slot);
        list.endValue(slot, length);
        return first;
    }
}
