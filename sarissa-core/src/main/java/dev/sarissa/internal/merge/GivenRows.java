package dev.sarissa.internal.merge;

import dev.sarissa.internal.write.sink.SpillFile;
import dev.sarissa.types.RowBytes;
import dev.sarissa.types.RowCopier;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * The rows of a merge, kept so that they can be joined more than once. They lie in <em>pieces</em>, which are batches, and the
 * pieces in <em>chunks</em>, each of which fits in memory. A row's <em>place</em> is its piece and its row there, in one number.
 */
final class GivenRows implements AutoCloseable {
    private static final int ROW_BITS = 16;
    private static final long PIECE_BYTES_MAX = 8 << 20;

    private final Schema schema;
    private final BufferAllocator allocator;
    private final long chunkBytes;
    private final SpillFile file = new SpillFile("a merge");

    /** By piece: the number of its first row, its chunk, and its offset in the file. */
    private final List<Piece> pieces = new ArrayList<>();

    private final List<Integer> firstPieces = new ArrayList<>(List.of(0));

    /** The pieces of one chunk. While rows are added, the last of them is open. */
    private final List<VectorSchemaRoot> held = new ArrayList<>();

    private int heldChunk;
    private long heldBytes;
    private long openBytes;
    private long rows;

    private static final class Piece {
        private final long firstRow;
        private final int chunk;
        private long offset = -1;

        Piece(long firstRow, int chunk) {
            this.firstRow = firstRow;
            this.chunk = chunk;
        }
    }

    GivenRows(Schema schema, BufferAllocator allocator, long chunkBytes) {
        this.schema = schema;
        this.allocator = allocator;
        this.chunkBytes = chunkBytes;
    }

    static int pieceOf(long place) {
        return (int) (place >>> ROW_BITS);
    }

    static int rowOf(long place) {
        return (int) place & ((1 << ROW_BITS) - 1);
    }

    /** Copies a batch, and returns the places of its rows. */
    long[] add(VectorSchemaRoot batch) {
        long[] places = new long[batch.getRowCount()];
        RowBytes sizes = new RowBytes(batch);
        long pieceBytes = Math.min(PIECE_BYTES_MAX, chunkBytes / 4);
        for (int start = 0; start < places.length; ) {
            if (held.isEmpty() || openBytes + sizes.of(start, 1) > pieceBytes || openRows() == 1 << ROW_BITS) {
                startPiece();
            }
            int at = openRows();
            int count = sizes.rowsWithin(
                    start, Math.min(places.length - start, (1 << ROW_BITS) - at), pieceBytes - openBytes);
            RowCopier.copy(batch, start, count, held.get(held.size() - 1), at);
            for (int i = 0; i < count; i++) {
                places[start + i] = (long) (pieces.size() - 1) << ROW_BITS | (at + i);
            }
            openBytes += sizes.of(start, count);
            rows += count;
            start += count;
        }
        return places;
    }

    private int openRows() {
        return (int) (rows - pieces.get(pieces.size() - 1).firstRow);
    }

    private void startPiece() {
        endPiece();
        if (heldBytes >= chunkBytes) {
            release();
            firstPieces.add(pieces.size());
            heldChunk++;
        }
        pieces.add(new Piece(rows, heldChunk));
        held.add(RowCopier.newBatch(schema, allocator));
    }

    /** Must follow the last row. */
    void endPiece() {
        if (!held.isEmpty()) {
            held.get(held.size() - 1).setRowCount(openRows());
            heldBytes += held.get(held.size() - 1).getFieldVectors().stream()
                    .mapToLong(GivenRows::capacity)
                    .sum();
            openBytes = 0;
        }
    }

    private static long capacity(FieldVector vector) {
        return vector.getFieldBuffers().stream().mapToLong(ArrowBuf::capacity).sum()
                + vector.getChildrenFromFields().stream()
                        .mapToLong(GivenRows::capacity)
                        .sum();
    }

    long chunkBytes() {
        return chunkBytes;
    }

    long count() {
        return rows;
    }

    int chunks() {
        return firstPieces.size();
    }

    int chunkOf(long place) {
        return pieces.get(pieceOf(place)).chunk;
    }

    int firstPiece(int chunk) {
        return firstPieces.get(chunk);
    }

    /** A row's number among all, counted from 0. */
    long numberOf(long place) {
        return pieces.get(pieceOf(place)).firstRow + rowOf(place);
    }

    /** The pieces of a chunk, which are valid until another is asked for. */
    List<VectorSchemaRoot> chunk(int chunk) {
        if (chunk != heldChunk || held.isEmpty()) {
            release();
            heldChunk = chunk;
            for (int i = firstPiece(chunk); i < pieces.size() && pieces.get(i).chunk == chunk; i++) {
                held.add(RowCopier.newBatch(schema, allocator));
                file.read(pieces.get(i).offset, held.get(held.size() - 1));
            }
        }
        return held;
    }

    /** Leaves no chunk in memory. */
    void release() {
        for (int i = 0; i < held.size(); i++) {
            Piece piece = pieces.get(firstPiece(heldChunk) + i);
            piece.offset = piece.offset < 0 ? file.write(held.get(i)) : piece.offset;
        }
        held.forEach(VectorSchemaRoot::close);
        held.clear();
        heldBytes = 0;
    }

    @Override
    public void close() {
        held.forEach(VectorSchemaRoot::close);
        held.clear();
        file.close();
    }
}
