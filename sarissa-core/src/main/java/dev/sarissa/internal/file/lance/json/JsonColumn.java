package dev.sarissa.internal.file.lance.json;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.lance.decode.ColumnDecoder;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.RowRuns;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.file.lance.decode.TypeNames;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** A column with JSON among its leaves. Another decoder reads their bytes, which are then replaced by text. */
public final class JsonColumn implements ColumnDecoder {
    private final StoredPart column;
    private final ColumnDecoder stored;

    private JsonColumn(StoredPart column, ColumnDecoder stored) {
        this.column = column;
        this.stored = stored;
    }

    /** The decoder itself, unless the table wants text where the file has JSONB. */
    public static ColumnDecoder around(StoredPart column, ColumnDecoder stored) {
        return hasText(column) ? new JsonColumn(column, stored) : stored;
    }

    private static boolean hasText(StoredPart part) {
        return isText(part) || part.children().stream().anyMatch(JsonColumn::hasText);
    }

    private static boolean isText(StoredPart part) {
        ArrowType type = part.field().getType();
        return part.stored() != null
                && part.stored().type().equals(TypeNames.JSON)
                && (type instanceof ArrowType.Utf8 || type instanceof ArrowType.LargeUtf8);
    }

    /** A read holds the JSONB and its text at once, and they are of about one size. */
    @Override
    public void measure(RowRuns rows, Decoding decoding, LongConsumer bytes) {
        stored.measure(rows, decoding, some -> bytes.accept(Math.multiplyExact(2, some)));
    }

    @Override
    public Consumer<FieldVector> read(RowRuns rows, Decoding decoding) {
        return stored.read(rows, decoding).andThen(vector -> convert(column, vector, decoding));
    }

    private static void convert(StoredPart part, FieldVector vector, Decoding decoding) {
        if (isText(part) && vector.getValueCount() > 0) {
            convertLeaf(vector, requireNonNull(ValueShape.of(part.field())), decoding);
        }
        for (int i = 0; i < part.children().size(); i++) {
            convert(part.children().get(i), vector.getChildrenFromFields().get(i), decoding);
        }
    }

    private static void convertLeaf(FieldVector vector, ValueShape shape, Decoding decoding) {
        int count = vector.getValueCount();
        ValueSink text = new ValueSink(shape, count, offset(vector, shape, count), decoding);
        BitSet nulls = new BitSet(0);
        for (int slot = 0; slot < count; slot++) {
            if (vector.isNull(slot)) {
                nulls.set(slot);
            } else {
                long start = offset(vector, shape, slot);
                decoding.scratch().reset();
                Slice jsonb = decoding.scratch().take(offset(vector, shape, slot + 1) - start);
                vector.getDataBuffer().getBytes(start, jsonb.bytes(), jsonb.start(), jsonb.length());
                Jsonb.print(jsonb, text.data());
            }
            text.endValue();
        }
        text.loadInto(vector, count, decoding.allBut(nulls, count));
    }

    private static long offset(FieldVector vector, ValueShape shape, long slot) {
        ArrowBuf offsets = vector.getOffsetBuffer();
        return shape.offsetBytes() == Long.BYTES
                ? offsets.getLong(slot * Long.BYTES)
                : offsets.getInt(slot * Integer.BYTES);
    }
}
