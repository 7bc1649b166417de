package dev.sarissa.internal.filter;

import dev.sarissa.internal.storage.object.Bounds;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A test of one column's value, as bounds and bloom filters see it. */
public final class ColumnProbe implements PruningRule {
    /** A zone's bloom filter admits one absent value in 5,000, so a longer list would find most zones by chance. */
    static final int HASHES_MAX = 4096;

    private final Reference column;
    private final Predicate<Bounds> admits;
    private final long @Nullable [] hashes;

    ColumnProbe(Reference column, Predicate<Bounds> admits) {
        this(column, admits, null);
    }

    ColumnProbe(Reference column, Predicate<Bounds> admits, long @Nullable [] hashes) {
        this.column = column;
        this.admits = admits;
        this.hashes = column.path().isEmpty() ? hashes : null;
    }

    /** Passed by any value other than null. */
    static ColumnProbe notNull(Reference column) {
        return new ColumnProbe(column, bounds -> bounds.mayHaveValue() || bounds.mayHaveNan());
    }

    public int fieldId() {
        return column.fieldId();
    }

    /** False only if no value within these bounds of the top-level column passes. */
    public boolean admits(Bounds bounds) {
        return admits.test(column.within(bounds));
    }

    /** The {@linkplain ValueHashes hashes} of all values that pass, if they are few. Callers must not change them. */
    public long @Nullable [] hashes() {
        return hashes;
    }

    @Override
    public boolean mayHold(Predicate<ColumnProbe> mayPass) {
        return mayPass.test(this);
    }

    @Override
    public RoaringBitmap narrow(RoaringBitmap rows, BiFunction<ColumnProbe, RoaringBitmap, RoaringBitmap> mayPass) {
        return mayPass.apply(this, rows);
    }
}
