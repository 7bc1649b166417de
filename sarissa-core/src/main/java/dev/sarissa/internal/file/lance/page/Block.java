package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.BufferSink;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.Symbols;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.storage.object.MalformedException;
import org.jspecify.annotations.Nullable;

/** Consecutive values, decompressed as far as it takes to get at any one of them. */
sealed interface Block {
    void put(int from, int to, ValueSink out);

    /** Values of a fixed size, side by side. */
    record Fixed(Slice data) implements Block {
        @Override
        public void put(int from, int to, ValueSink out) {
            out.putScalars(data, from, to - from);
        }
    }

    /** Booleans that take a byte each, as they must where each value is stored by itself. */
    record ByteBooleans(Slice data) implements Block {
        @Override
        public void put(int from, int to, ValueSink out) {
            for (int value = from; value < to; value++) {
                out.putScalars(data, (long) value * Byte.SIZE, 1);
            }
        }
    }

    /** Values of any size. Each lies in {@code data} from its offset to the next. */
    record Varying(
            Slice offsets, int width, Slice data, @Nullable Symbols symbols) implements Block {
        @Override
        public void put(int from, int to, ValueSink out) {
            int[] ends = out.ends();
            for (int first = from; first < to; first += ends.length) {
                int count = Math.min(to - first, ends.length);
                int start = readEnds(first, count, ends);
                BufferSink sink = out.data();
                if (symbols == null) {
                    out.endValuesAt(ends, count, sink.size() - start);
                    sink.put(data.bytes(), data.start() + start, ends[count - 1] - start);
                    continue;
                }
                long shift = sink.size();
                for (int i = 0; i < count; i++) {
                    symbols.expand(data.bytes(), data.start() + start, data.start() + ends[i], sink);
                    start = ends[i];
                    ends[i] = (int) (sink.size() - shift);
                }
                out.endValuesAt(ends, count, shift);
            }
        }

        /** Reads where some values end, and returns where the first starts. */
        private int readEnds(int first, int count, int[] ends) {
            Slice words = offsets.slice((first + 1L) * width, (long) count * width);
            int start = offset(first);
            long last = start;
            for (int i = 0; i < count; i++) {
                long end = Words.get(words.bytes(), words.start() + i * width, width);
                if (end < last) {
                    throw new MalformedException("the offsets of a buffer are out of order");
                }
                ends[i] = (int) end;
                last = end;
            }
            data.require(last, 0);
            return start;
        }

        int offset(int value) {
            long offset = offsets.word((long) value * width, width);
            data.require(offset, 0);
            return (int) offset;
        }
    }

    /** Fixed-size lists, at some depth within a value. Without {@code validity}, no item is null. */
    record Lists(int depth, int size, @Nullable Slice validity, Block items) implements Block {
        @Override
        public void put(int from, int to, ValueSink out) {
            if (validity != null) {
                out.markNullItems(depth, validity, (long) from * size, (long) (to - from) * size);
            }
            items.put(Math.multiplyExact(from, size), Math.multiplyExact(to, size), out);
        }
    }

    /** Items of the fixed-size lists at some depth, all null. Each stands for this many scalars. */
    record NullItems(int depth, long scalars) implements Block {
        @Override
        public void put(int from, int to, ValueSink out) {
            out.markNullItems(depth, null, 0, to - from);
            out.putBlanks((to - from) * scalars);
        }
    }

    /** One field of packed structs, which starts at some byte of each. */
    record PackedField(Slice structs, int structBytes, int start, int bytes) implements Block {
        @Override
        public void put(int from, int to, ValueSink out) {
            for (int value = from; value < to; value++) {
                out.putScalars(
                        structs.slice((long) value * structBytes + start, bytes),
                        0,
                        out.shape().scalars());
            }
        }
    }
}
