package dev.sarissa.internal.file.lance.json;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.lance.decode.ColumnDecoder;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.file.lance.decode.TypeNames;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.types.Layouts;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** A column with JSON among its leaves. Another decoder reads their bytes, which are then replaced by text. */
public record JsonColumn(StoredPart column, ColumnDecoder stored) implements ColumnDecoder {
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
    public void measure(Ranges rows, Decoding decoding, LongConsumer bytes) {
        stored.measure(rows, decoding, some -> bytes.accept(Math.multiplyExact(2, some)));
    }

    @Override
    public Consumer<FieldVector> read(Ranges rows, Decoding decoding) {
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
        ValueSink text = new ValueSink(shape, count, Layouts.start(vector, count), decoding);
        BitSet nulls = new BitSet(0);
        for (int slot = 0; slot < count; slot++) {
            if (vector.isNull(slot)) {
                nulls.set(slot);
            } else {
                long start = Layouts.start(vector, slot);
                decoding.scratch().reset();
                Slice jsonb = decoding.scratch().take(Layouts.length(vector, slot));
                vector.getDataBuffer().getBytes(start, jsonb.bytes(), jsonb.start(), jsonb.length());
                Jsonb.print(jsonb, text.data());
            }
            text.endValue();
        }
        text.loadInto(vector, count, decoding.allBut(nulls, count));
    }
}
