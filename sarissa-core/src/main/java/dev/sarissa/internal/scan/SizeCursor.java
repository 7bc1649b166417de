package dev.sarissa.internal.scan;

import dev.sarissa.FragmentCursor;
import dev.sarissa.internal.model.Fragment;
import dev.sarissa.internal.tree.Entry;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** A cursor over entries of the fragment tree. */
final class SizeCursor implements FragmentCursor {
    private final Iterator<Entry<Fragment>> entries;
    private @Nullable Entry<Fragment> current;

    SizeCursor(Iterator<Entry<Fragment>> entries) {
        this.entries = entries;
    }

    @Override
    public boolean next() {
        current = entries.hasNext() ? entries.next() : null;
        return current != null;
    }

    @Override
    public long id() {
        return current().key();
    }

    @Override
    public long physicalRows() {
        return current().value().rows();
    }

    @Override
    public long deletedRows() {
        return current().value().deleted().count();
    }

    @Override
    public long bytes() {
        return current().value().bytes();
    }

    private Entry<Fragment> current() {
        if (current == null) {
            throw new IllegalStateException("The cursor is on no fragment. Call next(), and check what it returns.");
        }
        return current;
    }
}
