package dev.sarissa.types;

import dev.sarissa.InvalidInputException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Checks that a batch's lengths, offsets and indices stay within its buffers, which native code takes on trust, that its
 * text is UTF-8, and that its decimals have no more digits than their type. Arrow's own validator throws on fixed-size
 * lists and on half floats. Types that no table can store pass here, and are refused by name before they are read.
 */
public final class BatchCheck {
    private static final int VIEW_BYTES = 16;
    private static final int INLINE_BYTES_MAX = 12;
    private static final int LONG_DIGITS = 18;

    private final String column;
    private final DictionaryProvider dictionaries;

    private BatchCheck(String column, DictionaryProvider dictionaries) {
        this.column = column;
        this.dictionaries = dictionaries;
    }

    /** Refuses a batch that is not valid Arrow data. */
    public static void check(VectorSchemaRoot batch, DictionaryProvider dictionaries) {
        int rows = batch.getRowCount();
        for (FieldVector vector : batch.getFieldVectors()) {
            if (vector.getValueCount() != rows) {
                throw new InvalidInputException(
                        "Column '%s' has %s values in a batch of %s rows. Set the batch's row count after filling it."
                                .formatted(vector.getName(), vector.getValueCount(), rows));
            }
            new BatchCheck(vector.getName(), dictionaries).check(vector, 0);
        }
    }

    private void check(FieldVector given, long needed) {
        FieldVector vector = Layouts.storage(given);
        int count = vector.getValueCount();
        require(count >= needed, "it has too few values");
        if (count == 0 || vector instanceof NullVector || vector.getField().getType() instanceof ArrowType.Union) {
            return;
        } else if (vector instanceof RunEndEncodedVector runs) {
            checkRuns(runs);
            return;
        }
        requireBits(vector.getValidityBuffer(), count);
        if (vector instanceof BaseFixedWidthVector fixed) {
            checkFixed(fixed);
        } else if (vector instanceof BaseVariableWidthViewVector views) {
            checkViews(views);
        } else if (Layouts.isPackedBytes(vector)) {
            require(lastOffset(vector) <= vector.getDataBuffer().capacity(), "an offset is beyond its buffer");
            checkText(vector);
        } else if (Layouts.isList(vector)) {
            check(Layouts.items(vector), itemCount(vector));
        } else {
            vector.getChildrenFromFields().forEach(child -> check(child, count));
        }
    }

    private void checkFixed(BaseFixedWidthVector vector) {
        long bits = vector instanceof BitVector ? 1 : (long) Byte.SIZE * vector.getTypeWidth();
        requireBits(vector.getDataBuffer(), vector.getValueCount() * bits);
        FieldVector dictionary = Layouts.dictionary(vector, dictionaries);
        if (dictionary != null) {
            check(dictionary, 0);
            for (int slot = 0; slot < vector.getValueCount(); slot++) {
                if (!vector.isNull(slot)) {
                    long index = ((BaseIntVector) vector).getValueAsLong(slot);
                    require(index >= 0 && index < dictionary.getValueCount(), "an index is beyond its dictionary");
                }
            }
        } else if (vector.getField().getType() instanceof ArrowType.Decimal decimal) {
            checkDigits(vector, decimal.getPrecision());
        }
    }

    private void checkDigits(BaseFixedWidthVector vector, int precision) {
        long limit = BigInteger.TEN
                .pow(Math.max(0, Math.min(precision, LONG_DIGITS)))
                .longValue();
        int words = vector.getTypeWidth() / Long.BYTES;
        for (int slot = 0; slot < vector.getValueCount(); slot++) {
            long low = vector.getDataBuffer().getLong((long) slot * words * Long.BYTES);
            boolean small = low > -limit && low < limit;
            for (int word = 1; small && word < words; word++) {
                small = vector.getDataBuffer().getLong(((long) slot * words + word) * Long.BYTES) == low >> 63;
            }
            if (!small && vector.getObject(slot) instanceof BigDecimal value && value.precision() > precision) {
                throw invalid("%s has more than the %d digits of its type".formatted(value, precision));
            }
        }
    }

    /** Text that is valid as a whole, and cut only between characters, needs no look at each value. */
    private void checkText(FieldVector vector) {
        if (!(vector instanceof VarCharVector || vector instanceof LargeVarCharVector)) {
            return;
        }
        ArrowBuf data = vector.getDataBuffer();
        int count = vector.getValueCount();
        long first = Layouts.start(vector, 0);
        long end = Layouts.start(vector, count);
        long asciiEnd = first + Utf8.asciiBytes(data, first, end - first);
        boolean valid = Utf8.isValid(data, asciiEnd, end - asciiEnd);
        long offsets = vector.getOffsetBuffer().memoryAddress();
        int width = Layouts.offsetBytes(vector);
        for (int slot = count - 1; valid && slot > 0; slot--) {
            long start = offset(offsets, slot, width);
            if (start < asciiEnd) {
                break;
            }
            valid = start == end || !Utf8.isContinuation(data.getByte(start));
        }
        for (int slot = 0; !valid && slot < count; slot++) {
            if (!vector.isNull(slot)) {
                requireText(data, Layouts.start(vector, slot), Layouts.length(vector, slot), slot);
            }
        }
    }

    private void checkViews(BaseVariableWidthViewVector vector) {
        ArrowBuf views = vector.getDataBuffer();
        requireBits(views, (long) vector.getValueCount() * VIEW_BYTES * Byte.SIZE);
        List<ArrowBuf> buffers = vector.getDataBuffers();
        for (int slot = 0; slot < vector.getValueCount(); slot++) {
            if (vector.isNull(slot)) {
                continue;
            }
            long view = (long) slot * VIEW_BYTES;
            int length = views.getInt(view);
            ArrowBuf data = views;
            long start = view + Integer.BYTES;
            if (length > INLINE_BYTES_MAX) {
                int buffer = views.getInt(view + 2 * Integer.BYTES);
                require(buffer >= 0 && buffer < buffers.size(), "a view names a buffer that it lacks");
                data = buffers.get(buffer);
                start = views.getInt(view + 3 * Integer.BYTES);
            }
            require(length >= 0 && start >= 0 && start + length <= data.capacity(), "a view is beyond its buffer");
            if (vector instanceof ViewVarCharVector) {
                requireText(data, start, length, slot);
            }
        }
    }

    private void checkRuns(RunEndEncodedVector vector) {
        int runs = vector.getRunEndsVector().getValueCount();
        check(vector.getRunEndsVector(), 0);
        check(vector.getValuesVector(), runs);
        require(vector.getRunEndsVector().getNullCount() == 0, "a run has no end");
        long last = 0;
        for (int run = 0; run < runs; run++) {
            require(Layouts.runEnd(vector, run) > last, "the ends of its runs do not rise");
            last = Layouts.runEnd(vector, run);
        }
        require(last >= vector.getValueCount(), "its runs end early");
    }

    /** How many items a list's slots refer to. */
    private long itemCount(FieldVector list) {
        int count = list.getValueCount();
        if (!Layouts.isListView(list)) {
            return list instanceof FixedSizeListVector ? Layouts.start(list, count) : lastOffset(list);
        }
        long bits = (long) count * Layouts.offsetBytes(list) * Byte.SIZE;
        requireBits(list.getOffsetBuffer(), bits);
        requireBits(Layouts.sizes(list), bits);
        long items = 0;
        for (int slot = 0; slot < count; slot++) {
            if (!list.isNull(slot)) {
                long start = Layouts.start(list, slot);
                long end = start + Layouts.length(list, slot);
                require(start >= 0 && end >= start, "a view has a negative offset or size");
                items = Math.max(items, end);
            }
        }
        return items;
    }

    private long lastOffset(FieldVector vector) {
        ArrowBuf offsets = vector.getOffsetBuffer();
        int width = Layouts.offsetBytes(vector);
        long count = vector.getValueCount() + 1L;
        requireBits(offsets, count * width * Byte.SIZE);
        long address = offsets.memoryAddress();
        long last = 0;
        for (long i = 0; i < count; i++) {
            long offset = offset(address, i, width);
            require(offset >= last, "its offsets do not rise");
            last = offset;
        }
        return last;
    }

    /** Every write reads every offset, so the buffer's size is checked once and not for each. */
    private static long offset(long address, long index, int width) {
        return width == Integer.BYTES
                ? MemoryUtil.getInt(address + index * Integer.BYTES)
                : MemoryUtil.getLong(address + index * Long.BYTES);
    }

    private void requireText(ArrowBuf data, long start, long length, int slot) {
        if (!Utf8.isValid(data, start, length)) {
            throw invalid("string %d of its batch is not valid UTF-8".formatted(slot));
        }
    }

    private void requireBits(ArrowBuf buffer, long bits) {
        require(bits >= 0 && (bits + Byte.SIZE - 1) / Byte.SIZE <= buffer.capacity(), "a buffer is too short");
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw invalid(otherwise);
        }
    }

    private InvalidInputException invalid(String reason) {
        return new InvalidInputException("Column '%s' is not valid Arrow data: %s.".formatted(column, reason));
    }
}
