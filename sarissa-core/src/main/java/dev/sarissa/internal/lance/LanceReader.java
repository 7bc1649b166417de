package dev.sarissa.internal.lance;

import dev.sarissa.internal.data.KnownSchemaReader;
import dev.sarissa.internal.data.RowCopier;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Lance's batches under the caller's fields and in the caller's column order. No value is copied, except in a batch
 * that runs across one of the file's {@link PageBreaks}.
 */
final class LanceReader extends KnownSchemaReader {
    private final int batchRows;
    private int rowsLeft;
    private boolean closed;

    /** Null while there is nothing to ask Lance for: the read has no rows left, or no columns. */
    private @Nullable Read read;

    LanceReader(BufferAllocator allocator, List<Field> fields, int rows, int batchRows) {
        super(allocator, new Schema(fields));
        this.rowsLeft = rows;
        this.batchRows = batchRows;
    }

    /** Takes over an open file, and has Lance start to read it. */
    void start(OpenFile file, ReaderPool pool, List<Integer> positions, RoaringBitmap rows) {
        try {
            file.renew();
            List<Pick> picks = IntStream.range(0, positions.size())
                    .mapToObj(i ->
                            file.pick(positions.get(i), readSchema().getFields().get(i)))
                    .toList();
            read = new Read(file, pool, picks, rows);
        } catch (RuntimeException e) {
            file.close();
            throw e;
        }
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (closed) {
            throw new IllegalStateException("The reader is closed");
        }
        VectorSchemaRoot batch = getVectorSchemaRoot();
        batch.clear();
        int rows = Math.min(batchRows, rowsLeft);
        if (read != null) {
            read.outliveCredentials();
            read.fill(batch, rows);
        }
        batch.setRowCount(rows);
        rowsLeft -= rows;
        if (rowsLeft == 0) {
            release();
        }
        return rows > 0;
    }

    @Override
    protected void closeReadSource() throws IOException {
        closed = true;
        release();
    }

    private void release() throws IOException {
        Read ended = read;
        read = null;
        if (ended == null) {
            return;
        }
        try {
            ended.part.close();
        } finally {
            if (rowsLeft == 0) {
                ended.pool.giveBack(ended.file);
            } else {
                // What Lance read ahead for an abandoned read would count against the next one.
                ended.file.close();
            }
        }
    }

    /** A read in progress. */
    private final class Read {
        private final OpenFile file;
        private final ReaderPool pool;
        private final List<Pick> picks;

        /** The positions asked of Lance, which returns each column once and in the file's order. */
        private final int[] asked;

        /** For each of our columns, its index in Lance's batches. */
        private final int[] sources;

        private final RoaringBitmap wanted;
        private Iterator<RoaringBitmap> parts;
        private ArrowReader part;

        Read(OpenFile file, ReaderPool pool, List<Pick> picks, RoaringBitmap rows) {
            this.file = file;
            this.pool = pool;
            this.picks = picks;
            this.asked = file.askable(picks);
            this.sources = picks.stream()
                    .mapToInt(pick -> Arrays.binarySearch(asked, pick.index()))
                    .toArray();
            this.wanted = rows;
            this.parts = PageBreaks.split(rows, file.breaks(asked), batchRows).iterator();
            this.part = file.read(asked, parts.next(), batchRows);
        }

        /** Lance keeps the credentials that it was given, so a long read goes on in a new reader when they change. */
        void outliveCredentials() throws IOException {
            if (file.isStale()) {
                part.close();
                file.renew();
                RoaringBitmap rest =
                        wanted.selectRange(wanted.select(wanted.getCardinality() - rowsLeft), wanted.last() + 1L);
                parts = PageBreaks.split(rest, file.breaks(asked), batchRows).iterator();
                part = file.read(asked, parts.next(), batchRows);
            }
        }

        void fill(VectorSchemaRoot batch, int rows) {
            int filled = next(batch, rows);
            if (filled == rows) {
                return;
            }
            try (VectorSchemaRoot joined = RowCopier.newBatch(readSchema(), allocator)) {
                RowCopier.copy(batch, 0, filled, joined, 0);
                while (filled < rows) {
                    int count = next(batch, rows - filled);
                    RowCopier.copy(batch, 0, count, joined, filled);
                    filled += count;
                }
                joined.setRowCount(rows);
                for (int i = 0; i < sources.length; i++) {
                    SharedBuffers.share(joined.getVector(i), batch.getVector(i));
                }
            }
        }

        /** Shows Lance's next batch in ours, and returns its row count. */
        private int next(VectorSchemaRoot batch, int rowsMax) {
            VectorSchemaRoot loaded;
            try {
                while (!part.loadNextBatch()) {
                    if (!parts.hasNext()) {
                        throw new IOException("it has fewer rows than were written");
                    }
                    ArrowReader ended = part;
                    part = file.read(asked, parts.next(), batchRows);
                    ended.close();
                }
                loaded = part.getVectorSchemaRoot();
                if (loaded.getRowCount() > rowsMax) {
                    throw new IOException("it has more rows than were written");
                }
            } catch (IOException | IllegalArgumentException e) {
                throw file.explain(e);
            }
            int rows = loaded.getRowCount();
            batch.clear();
            for (int i = 0; i < sources.length; i++) {
                picks.get(i).share(loaded.getVector(sources[i]), batch.getVector(i));
            }
            loaded.clear();
            return rows;
        }
    }
}
