package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.NumberCursor;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.MalformedException;

/** Reads a fragment's sizes from the few block columns that hold them, and leaves the others alone. */
public final class FragmentSizes implements NumberCursor.Numbers<Fragment> {
    public static final int ROWS = 0;
    public static final int DELETED_ROWS = 1;
    public static final int BYTES = 2;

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
