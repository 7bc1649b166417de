package dev.sarissa.internal.metadata;

import dev.sarissa.IndexType;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.Bitmaps;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** The stored form of data files and row sets, which several kinds of entry share. They take a block's first columns. */
public final class FileCodec {
    /** The first block column that is free for an entry's own fields. */
    public static final int FIRST_FREE_COLUMN = 10;

    public static final int FILE_WEIGHT = 26;

    private static final int FLAGS = 0;
    private static final int ID_HIGH = 1;
    private static final int ID_LOW = 2;
    private static final int ROWS = 3;
    private static final int BYTES = 4;
    private static final int CHECKSUMS = 5;
    private static final int BOUNDS = 6;
    private static final int ROW_SETS = 7;
    private static final int BASES = 8;
    private static final int PATHS = 9;

    /** A file that has a stored tail is never foreign, so the two share a column. */
    private static final int TAILS = BASES;

    private static final int INDEX_WEIGHT = 18;

    /** The order is part of the stored format. */
    private static final List<IndexType> INDEX_TYPES = List.of(IndexType.ZONE_MAP, IndexType.BLOOM);

    private static final int ONE_CHECKSUM = 1;
    private static final int FOREIGN = 2;
    private static final int INDEXED = 4;
    private static final int WIDE = 8;
    private static final int BLOCKS_INSIDE = 16;
    private static final int BLOCKS_BESIDE = 32;
    private static final int KNOWN_FLAGS = ONE_CHECKSUM | FOREIGN | INDEXED | WIDE | BLOCKS_INSIDE | BLOCKS_BESIDE;

    private static final int RANGE = 0;
    private static final int INLINE = 1;
    private static final int STORED = 2;

    private FileCodec() {}

    private static void writeFile(DataFile file, List<IndexFile> indexes, BlockWriter out) {
        boolean inside = file.blocks() == DataFile.Blocks.INSIDE;
        boolean oneChecksum = file.checksum() == file.tailChecksum() && (!inside || file.tailBytes() == file.bytes());
        DataFile.Foreign foreign = file.foreign();
        Encoder flags = out.column(FLAGS)
                .number((oneChecksum ? ONE_CHECKSUM : 0)
                        | (foreign != null ? FOREIGN : 0)
                        | (indexes.isEmpty() ? 0 : INDEXED)
                        | flag(file.blocks()));
        if (!indexes.isEmpty()) {
            flags.list(
                    indexes,
                    index -> flags.number(index.position())
                            .number(INDEX_TYPES.indexOf(index.type()))
                            .id(index.id()));
        }
        if (foreign != null) {
            out.shared(BASES, foreign.base(), Encoder::text);
            out.column(PATHS).text(foreign.path());
            out.shared(PATHS, foreign.shape(), FileCodec::writeShape);
        }
        out.column(ID_HIGH).delta(file.id().high());
        out.column(ID_LOW).fixed64(file.id().low());
        out.column(ROWS).delta(file.rows());
        out.column(BYTES).delta(file.bytes());
        out.column(CHECKSUMS).fixed32(file.checksum());
        if (!oneChecksum) {
            out.column(CHECKSUMS).fixed32(file.tailChecksum());
            if (inside) {
                out.column(TAILS).delta(file.tailBytes());
            }
        }
    }

    private static int flag(DataFile.Blocks blocks) {
        return switch (blocks) {
            case UNCHECKED -> 0;
            case INSIDE -> BLOCKS_INSIDE;
            case BESIDE -> BLOCKS_BESIDE;
        };
    }

    private static List<IndexFile> readIndexes(int flags, Decoder in) {
        return (flags & INDEXED) == 0
                ? List.of()
                : in.list(() -> new IndexFile(in.count(), in.oneOf(INDEX_TYPES), in.id()));
    }

    /** Format 1 recorded how wide some columns are. Page indexes tell that better. */
    private static void skipWidths(int flags, Decoder in, int columns) {
        if ((flags & WIDE) != 0 && in.list(in::count).size() != columns) {
            throw new MalformedException("it has the wrong number of widths for a data file");
        }
    }

    private static DataFile readFile(int flags, BlockReader in) {
        ObjectId id = new ObjectId(in.column(ID_HIGH).delta(), in.column(ID_LOW).fixed64());
        long rows = in.column(ROWS).delta();
        long bytes = in.column(BYTES).delta();
        DataFile.Blocks blocks = (flags & BLOCKS_INSIDE) != 0
                ? DataFile.Blocks.INSIDE
                : (flags & BLOCKS_BESIDE) != 0 ? DataFile.Blocks.BESIDE : DataFile.Blocks.UNCHECKED;
        long tailBytes = blocks != DataFile.Blocks.INSIDE
                ? DataFile.defaultTailBytes(bytes)
                : (flags & ONE_CHECKSUM) != 0 ? bytes : in.column(TAILS).delta();
        if ((flags & ~KNOWN_FLAGS) != 0
                || (blocks == DataFile.Blocks.INSIDE && (flags & (FOREIGN | BLOCKS_BESIDE)) != 0)
                || rows < 0
                || rows > Integer.MAX_VALUE
                || tailBytes < 0
                || tailBytes > Math.min(bytes, Integer.MAX_VALUE)) {
            throw new MalformedException("it describes an impossible data file");
        }
        int checksum = in.column(CHECKSUMS).fixed32();
        int tailChecksum =
                (flags & ONE_CHECKSUM) != 0 ? checksum : in.column(CHECKSUMS).fixed32();
        DataFile.Foreign foreign = (flags & FOREIGN) == 0
                ? null
                : new DataFile.Foreign(
                        in.shared(BASES, Decoder::text),
                        in.column(PATHS).text(),
                        in.shared(PATHS, FileCodec::readShape));
        return new DataFile(id, (int) rows, bytes, checksum, tailChecksum, (int) tailBytes, blocks, foreign);
    }

    /** The size of the next file, for a reader who wants nothing else of any file. */
    static long readBytes(BlockReader in) {
        return in.column(BYTES).delta();
    }

    public static void writeWritten(WrittenFile written, BlockWriter out) {
        writeFile(written.file(), written.indexes(), out);
        Encoder bounds = out.column(BOUNDS);
        bounds.list(written.bounds(), column -> column.write(bounds));
    }

    public static WrittenFile readWritten(BlockReader in) {
        Decoder extras = in.column(FLAGS);
        int flags = extras.count();
        List<Bounds> bounds = in.column(BOUNDS).list(() -> Bounds.read(in.column(BOUNDS)));
        List<IndexFile> indexes = readIndexes(flags, extras);
        for (IndexFile index : indexes) {
            if (index.position() >= bounds.size()) {
                throw new MalformedException("it has an index of a column that its data file lacks");
            }
        }
        skipWidths(flags, extras, bounds.size());
        return new WrittenFile(readFile(flags, in), bounds, indexes);
    }

    public static void writeColumn(FileColumn column, BlockWriter out) {
        writeFile(column.file(), column.indexes(), out);
        column.bounds().write(out.column(BOUNDS).number(column.position()));
    }

    public static FileColumn readColumn(BlockReader in) {
        Decoder extras = in.column(FLAGS);
        int flags = extras.count();
        List<IndexFile> indexes = readIndexes(flags, extras);
        skipWidths(flags, extras, 1);
        return new FileColumn(readFile(flags, in), in.column(BOUNDS).count(), Bounds.read(in.column(BOUNDS)), indexes);
    }

    private static void writeShape(Encoder out, DataFile.Shape shape) {
        out.number(shape.minorVersion()).list(shape.leaves(), leaves -> out.list(leaves, leaf -> out.signed(leaf)));
    }

    private static DataFile.Shape readShape(Decoder in) {
        return new DataFile.Shape(in.count(), in.list(() -> in.list(() -> (int) in.signed())));
    }

    public static void writeRows(RowSet rows, BlockWriter out) {
        out.shared(ROW_SETS, rows, FileCodec::writeRows);
    }

    public static RowSet readRows(BlockReader in) {
        return in.shared(ROW_SETS, FileCodec::readRows);
    }

    /** The size of the next row set, with no object made. {@code last} is that of the one before, which it may repeat. */
    static long readRowCount(BlockReader block, long last) {
        Decoder in = block.column(ROW_SETS);
        if (!in.flag()) {
            return last;
        }
        switch (in.count()) {
            case RANGE -> in.count();
            case STORED -> in.skip(2 * Long.BYTES);
            case INLINE -> {
                return Bitmaps.cardinality(in, in.count());
            }
            default -> throw new MalformedException("it holds an unknown kind of row set");
        }
        return in.count();
    }

    static void writeRows(Encoder out, RowSet rows) {
        if (rows instanceof RowSet.Range range) {
            out.number(RANGE).number(range.start()).number(range.count());
        } else if (rows instanceof RowSet.Inline inline) {
            writeBitmap(inline.rows(), out.number(INLINE));
        } else {
            out.number(STORED).id(((RowSet.Stored) rows).id()).number(rows.count());
        }
    }

    static RowSet readRows(Decoder in) {
        return switch (in.count()) {
            case RANGE -> readRange(in);
            case INLINE -> new RowSet.Inline(readBitmap(in));
            case STORED -> new RowSet.Stored(in.id(), in.count());
            default -> throw new MalformedException("it holds an unknown kind of row set");
        };
    }

    private static RowSet readRange(Decoder in) {
        RowSet range = new RowSet.Range(in.count(), in.count());
        if (!isWithin(range, Integer.MAX_VALUE)) {
            throw new MalformedException("it holds rows beyond any fragment's");
        }
        return range;
    }

    static Encoder writeBitmap(RoaringBitmap rows, Encoder out) {
        return out.bytes(Bitmaps.toBytes(rows));
    }

    static RoaringBitmap readBitmap(Decoder in) {
        return Bitmaps.parse(in.bytes());
    }

    /** Whether a set has only offsets below {@code rows}, as far as its entry shows. */
    static boolean isWithin(RowSet set, long rows) {
        if (set instanceof RowSet.Inline inline) {
            return inline.rows().isEmpty() ? rows >= 0 : inline.rows().last() < rows;
        }
        return (set instanceof RowSet.Range range ? range.start() : 0L) + set.count() <= rows;
    }

    public static int weight(RowSet rows) {
        if (rows instanceof RowSet.Inline inline) {
            return inline.rows().serializedSizeInBytes();
        }
        return rows instanceof RowSet.Range ? 1 : 20;
    }

    public static int weight(WrittenFile written) {
        DataFile.Foreign foreign = written.file().foreign();
        int weight = FILE_WEIGHT + (foreign == null ? 0 : foreign.path().length());
        weight += INDEX_WEIGHT * written.indexes().size();
        for (Bounds bounds : written.bounds()) {
            weight += weight(bounds);
        }
        return weight;
    }

    static int weight(FileColumn column) {
        return FILE_WEIGHT
                + weight(column.bounds())
                + INDEX_WEIGHT * column.indexes().size();
    }

    private static int weight(Bounds bounds) {
        return 2 + bounds.length();
    }
}
