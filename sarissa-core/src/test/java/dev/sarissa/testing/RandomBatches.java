package dev.sarissa.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.types.RowCopier;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Seeded batches of any storable type, and their values in a form that compares exactly. */
public final class RandomBatches {
    private final SplittableRandom random;
    private final IntToDoubleFunction nullShare;
    private final int lengthMax;

    /**
     * Makes a generator.
     *
     * @param nullShare the share of nulls in a nullable field, given its depth
     * @param lengthMax the longest list; strings are up to ten times as long
     */
    public RandomBatches(long seed, IntToDoubleFunction nullShare, int lengthMax) {
        this.random = new SplittableRandom(seed);
        this.nullShare = nullShare;
        this.lengthMax = lengthMax;
    }

    /** A generator of short values, a fifth of them null. */
    public RandomBatches(long seed) {
        this(seed, depth -> 0.2, 5);
    }

    public VectorSchemaRoot next(List<Field> fields, int rows, BufferAllocator allocator) {
        VectorSchemaRoot batch = RowCopier.newBatch(new Schema(fields), allocator);
        for (int i = 0; i < fields.size(); i++) {
            for (int row = 0; row < rows; row++) {
                set(fields.get(i), batch.getVector(i), row, 0);
            }
        }
        batch.setRowCount(rows);
        return batch;
    }

    /** Each row's values: the bytes of a scalar in hexadecimal, and a list for a list or struct. */
    public static List<List<Object>> rows(VectorSchemaRoot batch) {
        return IntStream.range(0, batch.getRowCount())
                .mapToObj(row -> values(batch.getFieldVectors(), row))
                .toList();
    }

    /** Drains and closes a reader. */
    public static List<List<Object>> rows(ArrowReader reader) {
        List<List<Object>> rows = new ArrayList<>();
        try (reader) {
            while (reader.loadNextBatch()) {
                rows.addAll(rows(reader.getVectorSchemaRoot()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }

    private void set(Field field, FieldVector vector, int slot, int depth) {
        if (vector instanceof NullVector) {
            return;
        }
        while (vector instanceof BaseFixedWidthVector && vector.getValueCapacity() <= slot) {
            vector.reAlloc();
        }
        boolean isNull = field.isNullable() && random.nextDouble() < nullShare.applyAsDouble(depth);
        // Arrow allows anything beneath a null, so some nulls hide a value.
        if (!isNull || random.nextInt(4) == 0) {
            setValue(field, vector, slot, depth);
        } else {
            vector.setNull(slot);
        }
        if (isNull) {
            BitVectorHelper.unsetBit(vector.getValidityBuffer(), slot);
        }
    }

    private void setValue(Field field, FieldVector vector, int slot, int depth) {
        List<Field> children = field.getChildren();
        if (vector instanceof StructVector struct) {
            struct.setIndexDefined(slot);
            for (int i = 0; i < children.size(); i++) {
                set(children.get(i), struct.getChildrenFromFields().get(i), slot, depth + 1);
            }
        } else if (vector instanceof FixedSizeListVector list) {
            int first = list.startNewValue(slot);
            setItems(children.get(0), list.getDataVector(), first, list.getListSize(), depth);
        } else if (vector instanceof ListVector list) {
            int length = random.nextInt(lengthMax + 1);
            setItems(children.get(0), list.getDataVector(), list.startNewValue(slot), length, depth);
            list.endValue(slot, length);
        } else if (vector instanceof LargeListVector list) {
            int length = random.nextInt(lengthMax + 1);
            setItems(children.get(0), list.getDataVector(), (int) list.startNewValue(slot), length, depth);
            list.endValue(slot, length);
        } else {
            setScalar(vector, slot);
        }
    }

    private void setItems(Field field, FieldVector items, int first, int length, int depth) {
        for (int i = 0; i < length; i++) {
            set(field, items, first + i, depth + 1);
        }
    }

    private void setScalar(FieldVector vector, int slot) {
        if (vector instanceof BitVector bits) {
            bits.set(slot, random.nextInt(2));
        } else if (vector instanceof DecimalVector decimals) {
            decimals.set(slot, decimal(decimals.getPrecision(), decimals.getScale()));
        } else if (vector instanceof Decimal256Vector decimals) {
            decimals.set(slot, decimal(decimals.getPrecision(), decimals.getScale()));
        } else if (vector instanceof BaseFixedWidthVector fixed) {
            vector.getDataBuffer().setBytes((long) slot * fixed.getTypeWidth(), bytes(fixed.getTypeWidth()));
            BitVectorHelper.setBit(vector.getValidityBuffer(), slot);
        } else {
            int length = random.nextInt(10 * lengthMax + 1);
            boolean text = vector.getMinorType().name().contains("CHAR");
            ((VariableWidthFieldVector) vector).setSafe(slot, text ? text(length) : bytes(length));
        }
    }

    private BigDecimal decimal(int precision, int scale) {
        return new BigDecimal(new BigInteger(bytes(32)).remainder(BigInteger.TEN.pow(precision)), scale);
    }

    private byte[] text(int length) {
        int[] alphabet = "ab \u00e9\u8a9e\ud83d\ude00".codePoints().toArray();
        int[] text = random.ints(length / 2, 0, alphabet.length)
                .map(i -> alphabet[i])
                .toArray();
        return new String(text, 0, text.length).getBytes(UTF_8);
    }

    /** Often all zeros or all ones but for one byte, which gives the edge values of every type. */
    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        if (random.nextBoolean()) {
            random.nextBytes(bytes);
        } else if (length > 0) {
            Arrays.fill(bytes, (byte) -random.nextInt(2));
            bytes[random.nextBoolean() ? 0 : length - 1] = (byte) (random.nextInt(2) * 0x80 - random.nextInt(2));
        }
        return bytes;
    }

    private static List<Object> values(List<FieldVector> vectors, int slot) {
        return vectors.stream().map(vector -> value(vector, slot)).toList();
    }

    /** One value in that form. */
    public static Object value(FieldVector vector, int slot) {
        if (vector.isNull(slot)) {
            return "null";
        } else if (vector instanceof StructVector) {
            return values(vector.getChildrenFromFields(), slot);
        } else if (vector instanceof FixedSizeListVector list) {
            return items(list.getDataVector(), list.getElementStartIndex(slot), list.getElementEndIndex(slot));
        } else if (vector instanceof ListVector list) {
            return items(list.getDataVector(), list.getElementStartIndex(slot), list.getElementEndIndex(slot));
        } else if (vector instanceof LargeListVector list) {
            return items(list.getDataVector(), list.getElementStartIndex(slot), list.getElementEndIndex(slot));
        } else if (vector instanceof BitVector bits) {
            return bits.get(slot) != 0;
        } else if (vector instanceof BaseFixedWidthVector fixed) {
            byte[] bytes = new byte[fixed.getTypeWidth()];
            vector.getDataBuffer().getBytes((long) slot * bytes.length, bytes);
            return HexFormat.of().formatHex(bytes);
        }
        return HexFormat.of().formatHex(((VariableWidthFieldVector) vector).get(slot));
    }

    private static List<Object> items(FieldVector items, long start, long end) {
        return LongStream.range(start, end).mapToObj(i -> value(items, (int) i)).toList();
    }
}
