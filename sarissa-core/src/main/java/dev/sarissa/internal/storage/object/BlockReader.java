package dev.sarissa.internal.storage.object;

import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the columns that a {@link BlockWriter} wrote. */
public final class BlockReader {
    private final Decoder[] columns;
    private final @Nullable Object[] lastValues;

    public BlockReader(Decoder in) {
        columns = in.list(in::nested).toArray(Decoder[]::new);
        lastValues = new Object[columns.length];
    }

    private BlockReader(BlockReader other) {
        columns = new Decoder[other.columns.length];
        Arrays.setAll(columns, index -> other.columns[index].copy());
        lastValues = other.lastValues.clone();
    }

    /** One that reads on from here, and leaves this one where it is. */
    public BlockReader copy() {
        return new BlockReader(this);
    }

    public Decoder column(int index) {
        if (index >= columns.length) {
            throw new MalformedException("a block lacks column " + index);
        }
        return columns[index];
    }

    /** Whether a column has more to read. One that the block's writer did not know has not. */
    public boolean hasMore(int index) {
        return index < columns.length && columns[index].remaining() > 0;
    }

    /** Reads what {@link BlockWriter#shared} wrote. A column must always be read as the same type. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    public <T> T shared(int index, Function<Decoder, T> read) {
        if (column(index).flag()) {
            lastValues[index] = read.apply(columns[index]);
        }
        Object value = lastValues[index];
        if (value == null) {
            throw new MalformedException("a block repeats a value that it never gave");
        }
        return (T) value;
    }
}
