package dev.sarissa.internal.scan.batch;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.Runs;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Which layers hold the cells of one column of a batch, and how to lay what is read of them side by side. */
final class Overlay {
    private final RoaringBitmap rows;
    private final RowSets rowSets;
    private final List<Source> sources = new ArrayList<>(1);
    private int covered;

    /** What one layer gives: the k-th of {@code rows} has the value in the k-th of {@code fileRows}. */
    private record Piece(RowSet rows, RowSet fileRows) {}

    /** A column of a file. Many layers can lie in one, as a backfill's do after a compaction, and one read serves them all. */
    final class Source {
        final FileColumn column;
        private final List<Piece> pieces = new ArrayList<>(1);
        private @Nullable RoaringBitmap fileRows;

        private Source(FileColumn column) {
            this.column = column;
        }

        RoaringBitmap fileRows() {
            if (fileRows == null) {
                fileRows = pieces.size() == 1 ? rowSets.load(pieces.get(0).fileRows()) : union();
            }
            return fileRows;
        }

        private RoaringBitmap union() {
            RoaringBitmap all = new RoaringBitmap();
            for (Piece piece : pieces) {
                if (piece.fileRows() instanceof RowSet.Range range) {
                    all.add(range.start(), end(range));
                } else {
                    all.or(rowSets.load(piece.fileRows()));
                }
            }
            return all;
        }
    }

    private record Place(ObjectId file, int position) {}

    /**
     * Shares the rows out among the layers, newest first, so that a hidden layer is never opened. Most of a thousand patches are
     * ranges, and those are handled without bitmaps.
     */
    Overlay(List<Values> layers, RoaringBitmap rows, RowSets rowSets) {
        this.rows = rows;
        this.rowSets = rowSets;
        Map<Place, Source> byPlace = new HashMap<>();
        int count = rows.getCardinality();
        int first = rows.first();
        long end = rows.last() + 1L;
        RoaringBitmap open = layers.size() == 1 ? rows : rows.clone();
        for (int i = layers.size() - 1; i >= 0 && covered < count; i--) {
            Values layer = layers.get(i);
            RowSet taken = layer.rows() instanceof RowSet.Range range
                    ? within(open, Math.max(first, range.start()), Math.min(end, end(range)), end - first)
                    : RowSet.of(RoaringBitmap.and(open, rowSets.load(layer.rows())));
            if (taken.count() == 0) {
                continue;
            }
            covered += taken.count();
            if (covered < count && i > 0) {
                remove(taken, open);
            }
            FileColumn column = layer.column();
            byPlace.computeIfAbsent(new Place(column.file().id(), column.position()), any -> {
                        sources.add(new Source(column));
                        return sources.get(sources.size() - 1);
                    })
                    .pieces
                    .add(new Piece(taken, fileRows(layer, taken)));
        }
    }

    private static long end(RowSet.Range range) {
        return (long) range.start() + range.count();
    }

    private void remove(RowSet taken, RoaringBitmap open) {
        if (taken instanceof RowSet.Range range) {
            open.remove(range.start(), end(range));
        } else {
            open.andNot(rowSets.load(taken));
        }
    }

    /** The open rows in a part of the batch's span. */
    private static RowSet within(RoaringBitmap open, int start, long end, long span) {
        if (start >= end) {
            return RowSet.EMPTY;
        }
        if (open.contains(start, end)) {
            return new RowSet.Range(start, (int) (end - start));
        }
        return RowSet.of(end - start == span ? open : RoaringBitmap.and(open, RoaringBitmap.bitmapOfRange(start, end)));
    }

    private RowSet fileRows(Values layer, RowSet taken) {
        DataFile file = layer.column().file();
        if (layer.rows().count() != layer.fileRows().count()) {
            throw misfit(
                    file,
                    layer.fileRows().count() + " of its rows to " + layer.rows().count() + " of a fragment");
        }
        RowSet fileRows = layer.rows().equals(layer.fileRows())
                ? taken
                : layer.rows().count() == taken.count()
                        ? layer.fileRows()
                        : RowSet.of(Ranks.translate(
                                rowSets.load(taken), rowSets.load(layer.rows()), rowSets.load(layer.fileRows())));
        long last = fileRows instanceof RowSet.Range range
                ? end(range) - 1
                : rowSets.load(fileRows).last();
        if (last >= file.rows()) {
            throw misfit(file, "its row " + last + " to a fragment, but it has " + file.rows() + " rows");
        }
        return fileRows;
    }

    private static CorruptTableException misfit(DataFile file, String mapping) {
        return new CorruptTableException("The metadata of the data file " + file.path() + " maps " + mapping
                + ". Run verify, and restore an earlier version.");
    }

    List<Source> sources() {
        return sources;
    }

    boolean coversAll() {
        return covered == rows.getCardinality();
    }

    /** Whether what is read of the one source is the column as it stands. */
    boolean isOnePiece() {
        return coversAll() && sources.size() == 1 && sources.get(0).pieces.size() == 1;
    }

    /** Where each cell is among the vectors of the sources. One in no layer comes from the same position of {@code fallback}. */
    Runs runs(int fallback) {
        Runs pieces = new Runs();
        // Each run's position in the batch, above its number.
        LongStream.Builder order = LongStream.builder();
        for (int source = 0; source < sources.size(); source++) {
            Source from = sources.get(source);
            for (Piece piece : from.pieces) {
                Ranges positions = ranks(rows, piece.rows());
                Ranges indexes = from.pieces.size() == 1
                        ? Ranges.range(0, positions.total())
                        : ranks(from.fileRows(), piece.fileRows());
                zip(source, positions, indexes, pieces, order);
            }
        }
        Runs runs = new Runs();
        for (long next : order.build().sorted().toArray()) {
            runs.add(fallback, runs.values(), (int) (next >>> Integer.SIZE) - runs.values());
            runs.addFrom(pieces, (int) next);
        }
        runs.add(fallback, runs.values(), rows.getCardinality() - runs.values());
        return runs;
    }

    /** The positions that some members have in their set. */
    private Ranges ranks(RoaringBitmap set, RowSet members) {
        if (members instanceof RowSet.Range range) {
            int first = set.rank(range.start()) - 1;
            return Ranges.range(first, first + range.count());
        }
        return Ranges.of(Ranks.rank(set, rowSets.load(members)));
    }

    /** Cuts a piece wherever it has a gap, in the batch or in its source. */
    private static void zip(int source, Ranges positions, Ranges indexes, Runs pieces, LongStream.Builder order) {
        int run = 0;
        long index = indexes.start(0);
        for (int i = 0; i < positions.count(); i++) {
            for (long position = positions.start(i); position < positions.end(i); ) {
                if (index == indexes.end(run)) {
                    index = indexes.start(++run);
                }
                int length = (int) Math.min(positions.end(i) - position, indexes.end(run) - index);
                order.add(position << Integer.SIZE | pieces.size());
                pieces.addApart(source, (int) index, length);
                position += length;
                index += length;
            }
        }
    }
}
