package dev.sarissa.internal.file.lance;

import dev.sarissa.CorruptTableException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.array.ArrayDecoders;
import dev.sarissa.internal.file.lance.decode.ColumnDecoder;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.decode.Sidecars;
import dev.sarissa.internal.file.lance.decode.StoredPart;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.json.JsonColumn;
import dev.sarissa.internal.file.lance.page.LeveledColumn;
import dev.sarissa.internal.file.lance.page.SidecarUse;
import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FieldPath;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A data file's metadata, and the decoders of the columns that have been asked for. It is thread-safe. */
final class OpenFile {
    /** Parsed metadata takes a few times its stored size. */
    private static final int HELD_BYTES_PER_BYTE = 3;

    private static final int HELD_BYTES_PER_FIELD = 512;

    private final FileMetadata metadata;
    private final DataFile.@Nullable Shape shape;
    private final ObjectCache cache;
    private final Sidecars sidecars;
    private final Map<Wanted, Bound> columns = new ConcurrentHashMap<>(2);

    /** A column, and the names that lead to the one field that is read of it, if it is not read whole. */
    private record Wanted(int position, List<String> path) {}

    /** {@code read} is the part of {@code field} that the decoder fills. */
    private record Bound(Field field, Field read, ColumnDecoder decoder) {}

    /** {@code shape} is that of an imported file, and null for one of the table's own. */
    OpenFile(RangeSource source, long rows, DataFile.@Nullable Shape shape, ObjectCache cache, Sidecars sidecars) {
        this.metadata = FileMetadata.read(source);
        this.shape = shape;
        this.cache = cache;
        this.sidecars = sidecars;
        if (metadata.rows() != rows) {
            throw source.file().corrupt("has %s rows instead of %s".formatted(metadata.rows(), rows));
        }
        if (shape != null && shape.minorVersion() != metadata.minorVersion()) {
            throw new MalformedException("it has another version of Lance's format than its dataset says");
        }
    }

    long heldBytes() {
        return (long) HELD_BYTES_PER_BYTE * metadata.source().tail().limit()
                + (long) HELD_BYTES_PER_FIELD * (1 + metadata.fields().size());
    }

    /** One vector for each field, which the caller closes. */
    List<FieldVector> read(
            List<Integer> positions, List<Field> fields, Ranges rows, BufferAllocator allocator, ByteBudget budget) {
        Rounds rounds = new Rounds(metadata.source());
        List<FieldVector> vectors = new ArrayList<>(fields.size());
        try (Decoding decoding = new Decoding(rounds, allocator, budget)) {
            List<Consumer<FieldVector>> results = new ArrayList<>(Collections.nCopies(fields.size(), vector -> {}));
            Field[] read = new Field[fields.size()];
            // In the file's order, neighbours that share a block fetch it once.
            for (int i : byPosition(positions)) {
                Bound bound = bound(positions.get(i), fields.get(i));
                read[i] = bound.read();
                results.set(i, bound.decoder().read(rows, decoding));
            }
            rounds.run(budget);
            for (int i = 0; i < fields.size(); i++) {
                vectors.add(read[i].createVector(allocator));
                results.get(i).accept(vectors.get(i));
            }
            return vectors;
        } catch (RuntimeException | Error e) {
            vectors.forEach(FieldVector::close);
            throw e;
        }
    }

    List<Long> columnBytes() {
        return metadata.fields().stream()
                .map(field -> metadata.pages(field)
                        .flatMap(page -> page.getBufferSizesList().stream())
                        .reduce(0L, Long::sum))
                .toList();
    }

    private static List<Integer> byPosition(List<Integer> positions) {
        return positions.size() == 1
                ? List.of(0)
                : IntStream.range(0, positions.size())
                        .boxed()
                        .sorted(Comparator.comparing(positions::get))
                        .toList();
    }

    long measure(List<Integer> positions, List<Field> fields, Ranges rows, BufferAllocator allocator) {
        Rounds rounds = new Rounds(metadata.source());
        AtomicLong bytes = new AtomicLong();
        try (Decoding decoding = new Decoding(rounds, allocator, ByteBudget.unlimited())) {
            for (int i : byPosition(positions)) {
                bound(positions.get(i), fields.get(i)).decoder().measure(rows, decoding, bytes::addAndGet);
            }
            rounds.run();
        }
        return bytes.get();
    }

    /** The sidecar files that the table's columns refer to. */
    List<SidecarUse> sidecarUses(BufferAllocator allocator) {
        return SidecarUse.list(
                metadata,
                column -> shape != null && shape.leaves().stream().anyMatch(leaves -> leaves.contains(column)),
                cache,
                allocator);
    }

    private Bound bound(int position, Field field) {
        Wanted wanted = new Wanted(position, field instanceof FieldPath path ? path.names() : List.of());
        Bound bound = columns.get(wanted);
        if (bound == null || !bound.field().equals(field)) {
            StoredPart part = match(position, field).along(wanted.path());
            bound = new Bound(field, part.field(), decoder(part));
            columns.put(wanted, bound);
        }
        return bound;
    }

    private StoredPart match(int position, Field field) {
        if (position >= (shape == null ? metadata.fields() : shape.leaves()).size()) {
            throw new MalformedException("it has no %s at position %d, where column '%s' should be"
                    .formatted(ColumnTypes.describe(field), position, field.getName()));
        }
        return shape == null
                ? StoredPart.byPosition(field, metadata.fields().get(position))
                : StoredPart.byColumns(field, shape.leaves().get(position), metadata.fields());
    }

    private ColumnDecoder decoder(StoredPart column) {
        return JsonColumn.around(
                column,
                metadata.minorVersion() == 0
                        ? new ArrayDecoders(metadata, cache).part(column, metadata.rows())
                        : new LeveledColumn(column, metadata, cache, sidecars));
    }

    /** Runs a use of a file, and reports a fault in its bytes with the file's name. */
    static <T> T naming(StoredFile file, Supplier<T> use) {
        try {
            return use.get();
        } catch (UnknownEncodingException e) {
            throw new UnsupportedFeatureException(
                    "Data file %s uses %s, which this release cannot read. It is damaged, or needs a newer Sarissa."
                            .formatted(file.name(), e.getMessage()));
        } catch (MalformedException | ArithmeticException e) {
            CorruptTableException damage = file.corrupt("is damaged: " + e.getMessage());
            damage.addSuppressed(e);
            throw damage;
        }
    }
}
