package dev.sarissa.internal.metadata.model;

import java.io.Serializable;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A fixed run of rows, as the fragment tree holds it under its id.
 *
 * @param cluster 32 hex digits that identify its value of the cluster columns; empty if the table has none
 * @param mergedBytes the size of the files that compaction made it from, or 0. Planning judges it by this too, since
 *     a merged file can be much smaller than its sources, and would otherwise be merged again at once
 */
public record Fragment(int rows, List<BirthFile> files, RowSet deleted, String cluster, long mergedBytes)
        implements Serializable {
    /** Ids are unsigned 32-bit numbers. */
    public static final long MAX_ID = 0xffff_ffffL;

    public Fragment(int rows, List<BirthFile> files, RowSet deleted, String cluster) {
        this(rows, files, deleted, cluster, 0);
    }

    public static long address(long fragmentId, int offset) {
        return fragmentId << Integer.SIZE | offset;
    }

    public static long idOf(long rowAddress) {
        return rowAddress >>> Integer.SIZE;
    }

    /** The offset in an address; negative if the address is beyond any fragment's rows. */
    public static int offsetOf(long rowAddress) {
        return (int) rowAddress;
    }

    public int liveRows() {
        return rows - deleted.count();
    }

    /** The rows that are not deleted, in a bitmap that is the caller's to change. */
    public RoaringBitmap live(RowSets rowSets) {
        return RoaringBitmap.andNot(RoaringBitmap.bitmapOfRange(0, rows), rowSets.load(deleted));
    }

    public long bytes() {
        long bytes = 0;
        for (BirthFile file : files) {
            bytes += file.file().bytes();
        }
        return bytes;
    }

    /** Where the fragment was born with a column, or null if it was born without. */
    public @Nullable FileColumn birthColumn(int fieldId) {
        if (fieldId == BirthFile.UNUSED) {
            return null; // Row addresses have this id too, and are never stored.
        }
        for (BirthFile file : files) {
            int position = file.fieldIds().indexOf(fieldId);
            if (position >= 0) {
                return file.content().column(position);
            }
        }
        return null;
    }

    public Fragment withDeleted(RowSet rowSet) {
        return new Fragment(rows, files, rowSet, cluster, mergedBytes);
    }

    /** The same fragment, whose birth files hold columns under other ids. */
    public Fragment withFieldIds(IntUnaryOperator newId) {
        List<BirthFile> edited = files.stream()
                .map(birth -> new BirthFile(
                        birth.content(),
                        birth.fieldIds().stream().map(newId::applyAsInt).toList()))
                .toList();
        return new Fragment(rows, edited, deleted, cluster, mergedBytes);
    }

    /** The same fragment with its birth files described anew. */
    public Fragment withFiles(UnaryOperator<DataFile> edit) {
        List<BirthFile> edited = files.stream()
                .map(birth -> new BirthFile(birth.content().withFile(edit.apply(birth.file())), birth.fieldIds()))
                .toList();
        return new Fragment(rows, edited, deleted, cluster, mergedBytes);
    }

    /** The same fragment with the indexes that a column of one of its birth files has now. */
    public Fragment withIndexesOf(FileColumn column) {
        List<BirthFile> edited = files.stream()
                .map(birth -> birth.file().id().equals(column.file().id())
                        ? new BirthFile(birth.content().withIndexesOf(column), birth.fieldIds())
                        : birth)
                .toList();
        return new Fragment(rows, edited, deleted, cluster, mergedBytes);
    }
}
