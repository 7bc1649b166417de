package dev.sarissa.internal.scan;

import dev.sarissa.FragmentCursor;
import dev.sarissa.internal.metadata.FragmentSizes;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.NumberCursor;
import dev.sarissa.internal.metadata.tree.Tree;

/** A cursor over the sizes in the fragment tree. */
final class SizeCursor implements FragmentCursor {
    private final NumberCursor<Fragment> sizes;

    SizeCursor(Tree<Fragment> fragments) {
        sizes = new NumberCursor<>(fragments, new FragmentSizes());
    }

    @Override
    public boolean next() {
        return sizes.next();
    }

    @Override
    public long id() {
        return sizes.key();
    }

    @Override
    public long physicalRows() {
        return sizes.number(FragmentSizes.ROWS);
    }

    @Override
    public long deletedRows() {
        return sizes.number(FragmentSizes.DELETED_ROWS);
    }

    @Override
    public long bytes() {
        return sizes.number(FragmentSizes.BYTES);
    }
}
