package dev.sarissa.internal.lance.page;

import org.jspecify.annotations.Nullable;

/** A page of nothing but nulls, which is one block of no bytes. */
record NullPage(int rows) implements Page {
    private static final int LAYERS = 5;

    static @Nullable Page of(Proto layout, Extents buffers, int rows) {
        return layout.hasOnly(LAYERS) && Encodings.isOneLayer(layout.numbers(LAYERS), true) && buffers.count() == 0
                ? new NullPage(rows)
                : null;
    }

    @Override
    public void load(FileWindow file) {}

    @Override
    public long heldBytes() {
        return 0;
    }

    @Override
    public int blockOf(int row) {
        return 0;
    }

    @Override
    public int firstRow(int block) {
        return block * rows;
    }

    @Override
    public long offset(int block) {
        return 0;
    }

    @Override
    public void decode(byte[] bytes, int start, Chunk chunk, int from, int to, VectorSink out) {
        out.putNulls(to - from);
    }
}
