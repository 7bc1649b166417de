package dev.sarissa.internal.file.lance.page;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.FileField;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.file.lance.decode.TypeNames;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.storage.object.ObjectCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * A sidecar file that a data file refers to.
 *
 * @param bytes where the last of its blobs ends
 * @param isDedicated whether the file must end there too
 */
public record SidecarUse(long number, long bytes, boolean isDedicated) {
    private static final int BATCH_ROWS = 32 << 10;
    private static final Field BLOB = Field.nullable("blob", ArrowType.LargeBinary.INSTANCE);

    /** Reads all descriptions of the blobs in some physical columns, and lists their sidecars by number. */
    public static List<SidecarUse> list(
            FileMetadata file, IntPredicate columns, ObjectCache cache, BufferAllocator allocator) {
        Map<Long, SidecarUse> uses = new TreeMap<>();
        for (Leaf leaf : blobLeaves(file.fields(), List.of(), columns).toList()) {
            BlobDescriptions descriptions = new BlobDescriptions(leaf, file, cache);
            for (long row = 0; row < file.rows(); row += BATCH_ROWS) {
                Ranges rows = Ranges.range(row, Math.min(file.rows(), row + BATCH_ROWS));
                try (Decoding decoding = new Decoding(new Rounds(file.source()), allocator, ByteBudget.unlimited())) {
                    descriptions.read(rows, decoding, (nesting, blobs) -> blobs.forEach(blob -> note(blob, uses)));
                    decoding.rounds().run();
                }
            }
        }
        return List.copyOf(uses.values());
    }

    private static void note(BlobDescriptions.Blob blob, Map<Long, SidecarUse> uses) {
        if (blob.isInSidecar()) {
            SidecarUse use = new SidecarUse(blob.sidecar(), blob.end(), blob.kind() == BlobDescriptions.Kind.DEDICATED);
            uses.merge(use.number, use, (one, other) -> one.bytes >= other.bytes ? one : other);
        }
    }

    private static Stream<Leaf> blobLeaves(List<FileField> fields, List<FileField> parents, IntPredicate columns) {
        return fields.stream().flatMap(field -> {
            List<FileField> path =
                    Stream.concat(parents.stream(), Stream.of(field)).toList();
            if (!field.mayHaveSidecars()) {
                return blobLeaves(field.children(), path, columns);
            }
            return columns.test(field.column()) ? Stream.of(leaf(path)) : Stream.empty();
        });
    }

    /** Of the parts around a leaf, its decoder needs only the types. */
    private static Leaf leaf(List<FileField> path) {
        List<StoredPart> layers = new ArrayList<>();
        for (FileField stored : path) {
            Field field = TypeNames.parse(stored.type(), List.of(BLOB))
                    .orElseThrow(() -> new UnknownEncodingException("an unknown type around blobs"));
            layers.add(new StoredPart(field, stored, List.of(), null));
        }
        return new Leaf(layers, requireNonNull(ValueShape.of(BLOB)), Leaf.NOT_PACKED);
    }
}
