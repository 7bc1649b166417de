package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.object.MalformedException;
import java.io.IOException;

/** Where the buffers of a page are in its file. */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
record Extents(long[] offsets, long[] sizes) {
    static Extents within(FileWindow file, long[] offsets, long[] sizes) {
        if (offsets.length != sizes.length) {
            throw new MalformedException("a page does not give the size of each buffer");
        }
        for (int i = 0; i < offsets.length; i++) {
            file.checkHolds(offsets[i], sizes[i]);
        }
        return new Extents(offsets, sizes);
    }

    int count() {
        return offsets.length;
    }

    byte[] read(FileWindow file, int buffer) throws IOException {
        return file.copy(offsets[buffer], sizes[buffer]);
    }
}
