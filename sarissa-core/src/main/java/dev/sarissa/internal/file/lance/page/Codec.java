package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.Scratch;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Iterator;

/** Undoes a compression that works on many values at once. */
interface Codec {
    /** Takes as many of the next buffers as the compression made. The block may refer to them, and to the scratch. */
    Block decode(Iterator<Slice> buffers, int count, Scratch scratch);

    /** About how many bytes a stored byte stands for, if the values vary in size. */
    default double expansion() {
        return 1;
    }

    /** The words of a codec of integers. */
    default Slice words(Iterator<Slice> buffers, int count, Scratch scratch) {
        return ((Block.Fixed) decode(buffers, count, scratch)).data();
    }

    /** How many integers one buffer holds, if it says so itself, and otherwise -1. */
    default long count(Slice buffer, int lowBits) {
        return -1;
    }

    static Slice next(Iterator<Slice> buffers) {
        if (!buffers.hasNext()) {
            throw new MalformedException("a chunk lacks a buffer");
        }
        return buffers.next();
    }
}
