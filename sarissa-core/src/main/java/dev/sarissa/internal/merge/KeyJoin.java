package dev.sarissa.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.filter.KeyEncoder;
import dev.sarissa.internal.filter.KeyFilter;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.scan.TableScan;
import dev.sarissa.internal.write.sink.SpillFile;
import dev.sarissa.types.Batches;
import dev.sarissa.types.Casts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** The keys of a merge's given rows, and their join with those of a version. */
final class KeyJoin implements AutoCloseable {

    private static final byte[] NO_BYTES = {};

    private final List<Column> keys;
    private final GivenRows given;
    private final long indexBytes;
    private final KeyEncoder encoder;
    private final KeyFilter gathered;
    private final SpillFile file = new SpillFile("a merge");
    private List<KeyQueue> partitions;
    private @Nullable Filter filter;

    /** Takes the matches of a chunk. */
    @FunctionalInterface
    interface MatchSink {
        void accept(long address, long place);
    }

    KeyJoin(List<Column> keys, GivenRows given, long memoryBytes) {
        this.keys = keys;
        this.given = given;
        indexBytes = Math.min(memoryBytes, KeyIndex.WEIGHT_MAX);
        encoder = new KeyEncoder(keys);
        gathered = new KeyFilter(keys);
        partitions = KeyQueue.many(1, file, indexBytes);
    }

    /** Takes the keys of a batch, whose rows have these places. */
    void add(VectorSchemaRoot batch, long[] places) {
        for (int i = 0; i < keys.size(); i++) {
            FieldVector values = batch.getVector(i);
            if (values.getNullCount() > 0) {
                int row = IntStream.range(0, places.length)
                        .filter(values::isNull)
                        .findFirst()
                        .orElseThrow();
                throw new InvalidInputException(
                        "The key '%s' is null in row %d of the data (counting from 0). Nothing was changed. Give every row a key."
                                .formatted(keys.get(i).name(), given.numberOf(places[row])));
            }
        }
        encoder.encode(batch.getFieldVectors(), places.length, row -> places[row], partitions.get(0));
        gathered.add(batch.getFieldVectors(), places.length);
    }

    /** Must follow the last batch. It splits the keys into parts that each fit an index. */
    void endKeys() {
        filter = gathered.toFilter();
        KeyQueue all = partitions.get(0);
        if (all.weight() > indexBytes) {
            partitions = KeyQueue.many(Math.toIntExact(all.weight() / indexBytes + 1), file, indexBytes / 4);
            all.forEach(byHash(partitions));
            partitions.forEach(KeyQueue::spill);
        }
    }

    /** It takes the low half of a hash, so that an index still has the high half to place a key by. */
    private static KeyEncoder.Sink byHash(List<KeyQueue> queues) {
        return (hash, payload, bytes, start, length) -> queues.get(
                        (int) (((hash & 0xffff_ffffL) * queues.size()) >>> Integer.SIZE))
                .accept(hash, payload, bytes, start, length);
    }

    /** Refuses a repeated key. */
    private KeyIndex index(KeyQueue partition) {
        // Only a repeated key makes a partition much larger than planned, and the first repeat ends this.
        KeyIndex index = new KeyIndex((int) Math.min(partition.count(), 2 * indexBytes / KeyList.weight(0)));
        partition.forEach((hash, place, bytes, start, length) -> {
            long first = index.putIfAbsent(hash, place, bytes, start, length);
            if (first != KeyIndex.ABSENT) {
                throw new InvalidInputException(
                        "Rows %d and %d of the data (counting from 0) have the same key, %s. Nothing was changed. Keep one of them."
                                .formatted(given.numberOf(first), given.numberOf(place), describe(place)));
            }
        });
        return index;
    }

    private String describe(long place) {
        int chunk = given.chunkOf(place);
        VectorSchemaRoot piece = given.chunk(chunk).get(GivenRows.pieceOf(place) - given.firstPiece(chunk));
        return IntStream.range(0, keys.size())
                .mapToObj(i -> keys.get(i).name() + " = " + Casts.show(piece.getVector(i), GivenRows.rowOf(place)))
                .collect(Collectors.joining(", "));
    }

    /** Joins the keys with those of a version, which has them in these columns. */
    Matches join(TableContext table, RootContent read, List<Column> columns) {
        Matches matches = new Matches();
        try {
            if (partitions.size() == 1) {
                probe(0, sink -> scan(table, read, columns, sink), matches);
                return matches;
            }
            List<KeyQueue> stored = KeyQueue.many(partitions.size(), matches.file, indexBytes / 4);
            scan(table, read, columns, byHash(stored));
            for (int i = 0; i < stored.size(); i++) {
                probe(i, stored.get(i)::forEach, matches).values().forEach(KeyQueue::spill);
            }
            return matches;
        } catch (RuntimeException | Error e) {
            matches.close();
            throw e;
        }
    }

    /** Gives the keys of the version's rows that may match, each with its address, in the order of those. */
    private void scan(TableContext table, RootContent read, List<Column> columns, KeyEncoder.Sink sink) {
        List<Column> addressed =
                Stream.concat(columns.stream(), Stream.of(Column.ROW_ADDRESS)).toList();
        Iterator<FragmentSlice> slices = given.count() == 0
                ? Collections.emptyIterator()
                : TableScan.candidates(table, read, addressed, requireNonNull(filter));
        Batches.drain(table.reader().readAll(slices, addressed), batch -> {
            BigIntVector addresses = (BigIntVector) batch.getVector(columns.size());
            encoder.encode(batch.getFieldVectors(), batch.getRowCount(), addresses::get, sink);
        });
    }

    private Map<Integer, KeyQueue> probe(int partition, Consumer<KeyEncoder.Sink> tableKeys, Matches matches) {
        KeyIndex index = index(partitions.get(partition));
        // Reading a chunk's matches takes a block of each partition at once.
        long blockBytes = indexBytes / 4 / Math.max(given.chunks(), partitions.size());
        // With little memory there are far more pairs of a partition and a chunk than matches.
        Map<Integer, KeyQueue> byChunk = new HashMap<>();
        Function<Integer, KeyQueue> newQueue = chunk -> new KeyQueue(matches.file, blockBytes);
        tableKeys.accept((hash, address, bytes, start, length) -> {
            long place = index.get(hash, bytes, start, length);
            if (place != KeyIndex.ABSENT) {
                byChunk.computeIfAbsent(given.chunks() == 1 ? 0 : given.chunkOf(place), newQueue)
                        .accept(address, place, NO_BYTES, 0, 0);
            }
        });
        byChunk.forEach((chunk, queue) ->
                matches.byChunk.computeIfAbsent(chunk, any -> new ArrayList<>()).add(queue));
        return byChunk;
    }

    @Override
    public void close() {
        file.close();
    }

    /** The result of a join. A match is kept as a key whose hash is the address of the table's row, and whose payload is the given row's place. */
    static final class Matches implements AutoCloseable {
        private final SpillFile file = new SpillFile("a merge");

        /** A queue for each partition that has a match in the chunk. */
        private final Map<Integer, List<KeyQueue>> byChunk = new HashMap<>();

        /** Gives the matches of a chunk's rows, by ascending address. */
        void forEach(int chunk, MatchSink sink) {
            AddressOrder.merge(
                    byChunk.getOrDefault(chunk, List.of()).stream()
                            .map(queue -> new Cursor(queue.blocks()))
                            .toList(),
                    cursor -> sink.accept(cursor.address(), cursor.block.payload(cursor.index)));
        }

        @Override
        public void close() {
            file.close();
        }
    }

    private static final class Cursor implements AddressOrder.Cursor {
        private final Iterator<KeyList> blocks;
        private KeyList block = new KeyList(0);
        private int index;

        Cursor(Iterator<KeyList> blocks) {
            this.blocks = blocks;
        }

        @Override
        public boolean advance() {
            if (++index >= block.size() && blocks.hasNext()) {
                block = blocks.next();
                index = 0;
            }
            return index < block.size();
        }

        @Override
        public long address() {
            return block.hash(index);
        }
    }
}
