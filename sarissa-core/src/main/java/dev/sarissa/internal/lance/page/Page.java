package dev.sarissa.internal.lance.page;

import java.io.IOException;

/** Consecutive rows of a column, stored as blocks that lie side by side and are decoded each by itself. */
interface Page {
    /** Reads the page's index, unless it has it. The other methods need it. */
    void load(FileWindow file) throws IOException;

    /** About how much memory it holds. */
    long heldBytes();

    int blockOf(int row);

    /** For the block after the last, this is the page's row count. */
    int firstRow(int block);

    /** Where a block starts in the file. For the block after the last, this is where that one ends. */
    long offset(int block);

    /** Whether each block is one value, just as Arrow holds it. */
    default boolean isVerbatim() {
        return false;
    }

    /** Is told of a block, which starts at {@code start}, before its rows are decoded. */
    default void enter(byte[] bytes, int start, int block, Chunk chunk) {}

    /** Puts some rows of the block last entered, counted from its first. */
    void decode(byte[] bytes, int start, Chunk chunk, int from, int to, VectorSink out);
}
