package dev.sarissa.internal.file.lance.array;

import dev.sarissa.internal.file.lance.decode.ColumnDecoder;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.RowRuns;
import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** A column of a 2.0 file. */
public final class ArrayColumn implements ColumnDecoder {
    private final FileMetadata file;
    private final ObjectCache cache;
    private final Part root;

    public ArrayColumn(StoredPart column, FileMetadata file, ObjectCache cache) {
        this.file = file;
        this.cache = cache;
        root = part(column, file.rows());
    }

    private Part part(StoredPart part, long rows) {
        FileField stored = part.stored();
        if (stored == null) {
            return new Part.Absent(ColumnTypes.fixedBytes(part.field()));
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
                    column(stored, rows),
                    offsetBytes,
                    items -> part(part.children().get(0), items),
                    cache);
        } else if (stored.isPacked()) {
            return packed(part.children(), column(stored, rows));
        }
        return new Part.Struct(
                part.children().stream().map(child -> part(child, rows)).toList());
    }

    private Part leaf(FileField stored, ValueShape shape, long rows) {
        PhysicalColumn column = column(stored, rows);
        boolean isDictionary = stored.type().contains("dict:");
        return new LeafPart(
                column, shape, column.hasBlobs() ? PageArrays::blobs : page -> page.leaf(shape, isDictionary), cache);
    }

    private Part packed(List<StoredPart> fields, PhysicalColumn column) {
        List<Part> parts = new ArrayList<>();
        for (StoredPart field : fields) {
            ValueShape shape = ValueShape.of(field.field());
            if (shape == null) {
                throw new UnknownEncodingException("a list or struct within a packed struct");
            }
            int place = parts.size();
            parts.add(new LeafPart(column, shape, page -> page.packedField(shape, place, fields.size()), cache));
        }
        return new Part.Struct(parts);
    }

    private PhysicalColumn column(FileField stored, long rows) {
        PhysicalColumn column = new PhysicalColumn(file, stored.column());
        column.requireRows(rows);
        if (column.hasBlobs() && !stored.isBlob()) {
            throw new MalformedException("it has blobs where '%s' should be".formatted(stored.name()));
        }
        return column;
    }

    @Override
    public Consumer<FieldVector> read(RowRuns rows, Decoding decoding) {
        return root.read(Spans.of(rows), decoding);
    }

    @Override
    public void measure(RowRuns rows, Decoding decoding, LongConsumer bytes) {
        root.measure(Spans.of(rows), decoding.rounds(), bytes);
    }
}
