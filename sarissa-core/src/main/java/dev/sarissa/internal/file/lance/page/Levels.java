package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.storage.object.MalformedException;
import org.jspecify.annotations.Nullable;

/** The levels of some consecutive entries, as 16-bit words. A kind of level that a page lacks is 0 throughout. */
record Levels(
        LevelKey key, @Nullable Slice repetition, @Nullable Slice definition, int count) {
    private static final int PER_LONG = Long.BYTES / Short.BYTES;
    private static final long EACH_WORD = 0x0001_0001_0001_0001L;
    private static final long LOW_BITS = 0x7fff * EACH_WORD;

    Levels {
        if ((repetition != null) != (key.rowLevel() > 0)) {
            throw new MalformedException("a page has repetition levels without lists, or lists without them");
        }
        if (repetition != null) {
            repetition.require(0, (long) count * Short.BYTES);
        }
        if (definition != null) {
            definition.require(0, (long) count * Short.BYTES);
        }
    }

    int repetition(int entry) {
        return level(repetition, entry);
    }

    int definition(int entry) {
        return level(definition, entry);
    }

    private static int level(@Nullable Slice levels, int entry) {
        return levels == null ? 0 : (int) Words.get(levels.bytes(), levels.start() + entry * Short.BYTES, Short.BYTES);
    }

    /** The first entry from one on that begins a list, or else {@code end}. */
    int nextRepeated(int from, int end) {
        return nextNonZero(repetition, from, end);
    }

    /** The first entry from one on that is no value, or else {@code end}. */
    int nextUndefined(int from, int end) {
        return nextNonZero(definition, from, end);
    }

    private static int nextNonZero(@Nullable Slice levels, int from, int end) {
        if (levels == null) {
            return end;
        }
        byte[] bytes = levels.bytes();
        int start = levels.start();
        int entry = from;
        for (; entry <= end - PER_LONG; entry += PER_LONG) {
            long some = Words.getLong(bytes, start + entry * Short.BYTES);
            if (some != 0) {
                return entry + Long.numberOfTrailingZeros(some) / Short.SIZE;
            }
        }
        while (entry < end && level(levels, entry) == 0) {
            entry++;
        }
        return entry;
    }

    /** Where a row begins, after so many others that begin at or after an entry. It is {@link #count} if none does. */
    int rowStart(int from, int skipped) {
        if (repetition == null) {
            return Math.min(count, from + skipped);
        }
        int left = skipped;
        int entry = from;
        for (; entry <= count - PER_LONG; entry += PER_LONG) {
            int rows = rowsAmongFour(repetition, entry);
            if (rows > left) {
                break;
            }
            left -= rows;
        }
        for (; entry < count; entry++) {
            if (repetition(entry) == key.rowLevel() && left-- == 0) {
                return entry;
            }
        }
        return count;
    }

    /** How many rows begin here. */
    int countRows() {
        if (repetition == null) {
            return count;
        }
        int rows = 0;
        int entry = 0;
        for (; entry <= count - PER_LONG; entry += PER_LONG) {
            rows += rowsAmongFour(repetition, entry);
        }
        for (; entry < count; entry++) {
            rows += repetition(entry) == key.rowLevel() ? 1 : 0;
        }
        return rows;
    }

    /** Counts without a branch: the sum carries into a word's top bit unless the word equals the rows' level. */
    private int rowsAmongFour(Slice levels, int entry) {
        long differences =
                Words.getLong(levels.bytes(), levels.start() + entry * Short.BYTES) ^ (key.rowLevel() * EACH_WORD);
        return Long.bitCount(~(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS));
    }

    int countVisible(int from, int to) {
        int visible = to - from;
        if (repetition != null) {
            for (int entry = nextUndefined(from, to); entry < to; entry = nextUndefined(entry + 1, to)) {
                visible -= key.isVisible(definition(entry)) ? 0 : 1;
            }
        }
        return visible;
    }
}
