package dev.sarissa.internal.metadata;

import dev.sarissa.FragmentCursor;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.NumberCursor;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.MalformedException;

/** Steps through the sizes of fragments. It reads the few block columns that hold them, and leaves the others alone. */
public final class FragmentSizes implements FragmentCursor, NumberCursor.Numbers {
    private static final int ROWS = 0;
    private static final int DELETED_ROWS = 1;
    private static final int BYTES = 2;

    private final NumberCursor<Fragment> cursor;

    public FragmentSizes(Tree<Fragment> fragments) {
        cursor = new NumberCursor<>(fragments, this);
    }

    @Override
    public boolean next() {
        return cursor.next();
    }

    @Override
    public long id() {
        return cursor.key();
    }

    @Override
    public long physicalRows() {
        return cursor.number(ROWS);
    }

    @Override
    public long deletedRows() {
        return cursor.number(DELETED_ROWS);
    }

    @Override
    public long bytes() {
        return cursor.number(BYTES);
    }

    @Override
    public int count() {
        return BYTES + 1;
    }

    @Override
    public void read(BlockReader in, long[] out, int at, int before) {
        long rows = in.column(FragmentCodec.ROWS).delta();
        long deleted = FileCodec.readRowCount(in, before < 0 ? -1 : out[before + DELETED_ROWS]);
        if (deleted < 0 || rows < deleted || rows > Integer.MAX_VALUE) {
            throw new MalformedException("a fragment has an impossible row count");
        }
        long bytes = 0;
        for (int files = in.column(FragmentCodec.FILE_COUNT).count(); files > 0; files--) {
            bytes += FileCodec.readBytes(in);
        }
        out[at + ROWS] = rows;
        out[at + DELETED_ROWS] = deleted;
        out[at + BYTES] = bytes;
    }
}
