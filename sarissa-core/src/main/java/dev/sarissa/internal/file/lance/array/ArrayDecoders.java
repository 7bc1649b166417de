package dev.sarissa.internal.file.lance.array;

import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.lance.decode.ColumnDecoder;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Makes the decoders of a 2.0 file. Each part of a column, such as the items of a list, has its own. */
public record ArrayDecoders(FileMetadata file, ObjectCache cache) {
    /** The decoder of a part that has so many rows in the file. */
    public ColumnDecoder part(StoredPart part, long rows) {
        FileField stored = part.stored();
        if (stored == null) {
            return new Absent(ColumnTypes.fixedBytes(part.field()));
        }
        ValueShape shape = ValueShape.of(part.field());
        ArrowType type = part.field().getType();
        if (shape != null) {
            return leaf(stored, shape, rows);
        } else if (type instanceof ArrowType.FixedSizeList || part.flag() != null) {
            throw new UnknownEncodingException("a layout of '%s' that version 2.0 lacks".formatted(stored.name()));
        } else if (stored.isList()) {
            int offsetBytes = type instanceof ArrowType.LargeList ? Long.BYTES : Integer.BYTES;
            return new ListPart(
                    new PhysicalColumn(file, stored, rows),
                    offsetBytes,
                    items -> part(part.children().get(0), items),
                    cache);
        } else if (stored.isPacked()) {
            return packed(part.children(), new PhysicalColumn(file, stored, rows));
        }
        return new Struct(
                part.children().stream().map(child -> part(child, rows)).toList());
    }

    private ColumnDecoder leaf(FileField stored, ValueShape shape, long rows) {
        PhysicalColumn column = new PhysicalColumn(file, stored, rows);
        boolean isDictionary = stored.type().contains("dict:");
        return new LeafPart(
                column, shape, column.hasBlobs ? PageArrays::blobs : page -> page.leaf(shape, isDictionary), cache);
    }

    private ColumnDecoder packed(List<StoredPart> fields, PhysicalColumn column) {
        List<ColumnDecoder> parts = new ArrayList<>();
        for (StoredPart field : fields) {
            ValueShape shape = ValueShape.of(field.field());
            if (shape == null) {
                throw new UnknownEncodingException("a list or struct within a packed struct");
            }
            int place = parts.size();
            parts.add(new LeafPart(column, shape, page -> page.packedField(shape, place, fields.size()), cache));
        }
        return new Struct(parts);
    }

    /** A part that the file was written without. */
    private record Absent(long rowBytes) implements ColumnDecoder {
        @Override
        public Consumer<FieldVector> read(Ranges rows, Decoding decoding) {
            decoding.budget().spend(Math.multiplyExact(rows.total(), rowBytes));
            return target -> Gather.nulls(Words.size(rows.total()), target);
        }

        @Override
        public void measure(Ranges rows, Decoding decoding, LongConsumer bytes) {
            bytes.accept(Math.multiplyExact(rows.total(), rowBytes));
        }
    }

    /** A struct, which is never null in this version. */
    private record Struct(List<ColumnDecoder> fields) implements ColumnDecoder {
        @Override
        public Consumer<FieldVector> read(Ranges rows, Decoding decoding) {
            List<Consumer<FieldVector>> fills = new ArrayList<>(fields.size());
            fields.forEach(field -> fills.add(field.read(rows, decoding)));
            return target -> {
                int count = Words.size(rows.total());
                target.loadFieldBuffers(new ArrowFieldNode(count, 0), List.of(decoding.allBut(new BitSet(0), count)));
                List<FieldVector> children = target.getChildrenFromFields();
                for (int i = 0; i < fills.size(); i++) {
                    fills.get(i).accept(children.get(i));
                }
            };
        }

        @Override
        public void measure(Ranges rows, Decoding decoding, LongConsumer bytes) {
            fields.forEach(field -> field.measure(rows, decoding, bytes));
        }
    }
}
