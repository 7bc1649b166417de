package dev.sarissa.internal.lance.page;

import java.io.IOException;

/** Where the buffers of a page are in its file. */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record Extents(long[] offsets, long[] sizes) {
    int count() {
        return offsets.length;
    }

    byte[] read(FileWindow file, int buffer) throws IOException {
        return file.copy(offsets[buffer], sizes[buffer]);
    }
}
