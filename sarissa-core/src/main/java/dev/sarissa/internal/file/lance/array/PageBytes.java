package dev.sarissa.internal.file.lance.array;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.lance.decode.BufferSink;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The plain bytes of one of a page's buffers, as one read sees them. It may use those that it wanted a round before. */
interface PageBytes {
    /** Their count, or {@link Long#MAX_VALUE} if the metadata does not tell it. */
    long size();

    void want(long at, long length);

    /** Some of them, until the next call. */
    Slice slice(long at, long length);

    /** An unsigned integer, at a multiple of its width. */
    default long word(long at, int width) {
        return slice(at, width).word(0, width);
    }

    default void put(long at, long length, BufferSink out) {
        Slice slice = slice(at, length);
        out.put(slice.bytes(), slice.start(), slice.length());
    }

    default void require(long at, long length) {
        if (at < 0 || length < 0 || length > size() - at) {
            throw new MalformedException("a value lies outside its buffer");
        }
    }

    /** Values, which go from the file straight to their place. A page has one such buffer, so reads only move forward. */
    record Direct(Fetch fetch, long offset, long size) implements PageBytes {
        @Override
        public void want(long at, long length) {
            require(at, length);
            fetch.rounds().want(offset + at, length);
        }

        @Override
        public Slice slice(long at, long length) {
            return fetch.copy(offset + at, length);
        }

        @Override
        public long word(long at, int width) {
            return fetch.bytes().word(offset + at, width);
        }

        @Override
        public void put(long at, long length, BufferSink out) {
            out.put(fetch.bytes(), offset + at, length);
        }
    }

    /** An index or a bitmap, which is fetched and cached in segments. */
    final class Segments implements PageBytes {
        private static final int NEAR_SEGMENT_BITS = 12;
        private static final int DISTANT_SEGMENT_BITS = 15;

        private final Fetch fetch;
        private final Object buffer;
        private final long offset;
        private final long size;
        private final int bits;
        private final Map<Long, Slice> held = new HashMap<>();
        private long lastWanted = -1;
        private long current = -1;
        private byte[] currentBytes = {};

        private record Key(Object buffer, long segment) {}

        /** {@code buffer} tells the buffer from all others in the cache. */
        Segments(Fetch fetch, Object buffer, long offset, long size) {
            this.fetch = fetch;
            this.buffer = buffer;
            this.offset = offset;
            this.size = size;
            bits = fetch.rounds().isDistant() ? DISTANT_SEGMENT_BITS : NEAR_SEGMENT_BITS;
        }

        @Override
        public long size() {
            return size;
        }

        /** The ranges must come in order. */
        @Override
        public void want(long at, long length) {
            require(at, length);
            while (length > 0 && lastWanted < (at + length - 1) >>> bits) {
                long segment = Math.max(lastWanted + 1, at >>> bits);
                long start = segment << bits;
                fetch.load(
                        new Key(buffer, segment),
                        offset + start,
                        Math.min(1L << bits, size - start),
                        UnaryOperator.identity(),
                        bytes -> held.put(segment, bytes));
                lastWanted = segment;
            }
        }

        /** Makes the segment of a byte the current one, and returns the byte's place in it. */
        private int moveTo(long at) {
            if (at >>> bits != current) {
                current = at >>> bits;
                currentBytes = requireNonNull(held.get(current)).bytes();
            }
            return (int) (at - (current << bits));
        }

        @Override
        public long word(long at, int width) {
            int place = moveTo(at);
            return Words.get(currentBytes, place, width);
        }

        @Override
        public Slice slice(long at, long length) {
            byte[] joined = new byte[Words.size(length)];
            for (int done = 0; done < joined.length; ) {
                int place = moveTo(at + done);
                int count = Math.min(joined.length - done, currentBytes.length - place);
                System.arraycopy(currentBytes, place, joined, done, count);
                done += count;
            }
            return Slice.of(joined);
        }
    }

    /** A buffer that is only of use as a whole, as one is that is compressed or holds a dictionary. It is cached. */
    final class Whole implements PageBytes {
        private final Consumer<Consumer<Slice>> load;
        private boolean isWanted;
        private Slice content = Slice.of(new byte[0]);

        Whole(Fetch fetch, Object buffer, long offset, long size, UnaryOperator<Slice> expand) {
            load = use -> fetch.load(buffer, offset, size, expand, use);
        }

        @Override
        public long size() {
            return Long.MAX_VALUE;
        }

        @Override
        public void want(long at, long length) {
            if (!isWanted) {
                isWanted = true;
                load.accept(loaded -> content = loaded);
            }
        }

        @Override
        public Slice slice(long at, long length) {
            return content.slice(at, length);
        }

        @Override
        public long word(long at, int width) {
            return content.word(at, width);
        }
    }

    /** One value again and again, which takes no buffer. */
    record Repeated(Slice value) implements PageBytes {
        @Override
        public long size() {
            return value.length() == 0 ? 0 : Long.MAX_VALUE;
        }

        @Override
        public void want(long at, long length) {
            require(at, length);
        }

        @Override
        public Slice slice(long at, long length) {
            require(at, length);
            byte[] bytes = new byte[Words.size(length)];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = value.bytes()[value.start() + (int) ((at + i) % value.length())];
            }
            return Slice.of(bytes);
        }
    }
}
