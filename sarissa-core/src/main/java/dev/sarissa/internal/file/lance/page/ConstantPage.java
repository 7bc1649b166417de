package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.Scratch;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.proto.PageProtos.Compression;
import dev.sarissa.internal.file.lance.proto.PageProtos.ConstantLayout;
import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lance's layout for values that are all null, or all the same. Its buffers are the value, unless that is in the
 * description or there is none, and then the repetition and definition levels, unless it has neither.
 */
final class ConstantPage extends Page {
    private final ConstantLayout layout;
    private final boolean hasValueBuffer;

    ConstantPage(ConstantLayout layout, PageBuffers buffers, Leaf leaf) {
        super(buffers, leaf, layout.getLayersList());
        this.layout = layout;
        hasValueBuffer = buffers.count() % 2 == 1;
        boolean hasValue = hasValueBuffer || layout.hasValue();
        if (buffers.count() > 3
                || (hasValueBuffer && layout.hasValue())
                || (hasValue
                        && (leaf.packedField() != Leaf.NOT_PACKED
                                || !shape.sizes().isEmpty()))) {
            throw Codecs.misfit();
        }
    }

    @Override
    @Nullable
    Size size() {
        return null;
    }

    @Override
    boolean isIndex(int buffer) {
        return true;
    }

    @Override
    Index index(FileBytes in) {
        Block value = layout.hasValue()
                ? fixed(Slice.of(layout.getValue().toByteArray()))
                : hasValueBuffer ? scalar(buffers.read(0, in)) : null;
        int first = hasValueBuffer ? 1 : 0;
        if (buffers.count() == first) {
            return new Indexed(value, null);
        }
        Slice repetition = words(
                buffers.read(first, in),
                layout.hasRepetition() ? layout.getRepetition() : null,
                layout.getRepetitionLevels());
        Slice definition = words(
                buffers.read(first + 1, in),
                layout.hasDefinition() ? layout.getDefinition() : null,
                layout.getDefinitionLevels());
        int entries = repetition == null ? buffers.rows() : repetition.length() / Short.BYTES;
        return new Indexed(value, new Levels(key, repetition, definition, entries));
    }

    private static @Nullable Slice words(Slice stored, @Nullable Compression compression, long count) {
        if (compression == null) {
            return stored.length() == 0 ? null : stored;
        }
        return Codecs.levels(compression)
                .words(List.of(stored).iterator(), Words.size(count), Scratch.lasting())
                .slice(0, count * Short.BYTES);
    }

    private Block fixed(Slice value) {
        if (shape.varies() || value.length() != shape.fixedBytes()) {
            throw Codecs.misfit();
        }
        return new Block.Fixed(value);
    }

    /** A count of Arrow buffers, the size of each, and then their bytes: those of an array of one value. */
    private Block scalar(Slice stored) {
        int count = shape.varies() ? 2 : 1;
        if (stored.word(0, Integer.BYTES) != count) {
            throw Codecs.misfit();
        }
        Slice first = stored.slice((count + 1L) * Integer.BYTES, stored.word(Integer.BYTES, Integer.BYTES));
        if (!shape.varies()) {
            return fixed(first);
        }
        int width = Codecs.word(first.length() / 2L * Byte.SIZE) / Byte.SIZE;
        return new Block.Varying(first, width, stored.from((count + 1L) * Integer.BYTES + first.length()), null);
    }

    private final class Indexed implements Index {
        private final @Nullable Block value;

        /** Null if every row is the value, or is null for lack of one. */
        private final @Nullable Levels levels;

        /** The entry at which each row begins, or empty if each is one entry. */
        private final int[] starts;

        Indexed(@Nullable Block value, @Nullable Levels levels) {
            this.value = value;
            this.levels = levels;
            int rows = buffers.rows();
            if (key.rowLevel() > 0 && (levels == null || levels.count() < rows)) {
                throw Codecs.misfit();
            }
            starts = new int[key.rowLevel() > 0 ? rows + 1 : 0];
            for (int row = 1; levels != null && row < starts.length; row++) {
                starts[row] = levels.rowStart(starts[row - 1], 1);
            }
            if (levels != null
                    && starts.length > 0
                    && (levels.repetition(0) != key.rowLevel()
                            || starts[rows] != levels.count()
                            || starts[rows - 1] == levels.count())) {
                throw new MalformedException("the levels of a page do not fit its rows");
            }
        }

        private int start(int row) {
            return starts.length == 0 ? row : starts[row];
        }

        private int valueBytes() {
            return value instanceof Block.Varying varying ? varying.data().length() : 0;
        }

        @Override
        public long heldBytes() {
            return valueBytes()
                    + (levels == null ? 0 : 2L * Short.BYTES * levels.count())
                    + (long) Integer.BYTES * starts.length;
        }

        @Override
        public Size size(int from, int to) {
            int values = levels == null ? to - from : levels.countVisible(start(from), start(to));
            return new Size(values, (double) values * valueBytes());
        }

        @Override
        public void want(Ranges rows, Rounds rounds) {}

        @Override
        public void decode(Ranges rows, FileBytes in, Nesting nesting, ValueSink out, Scratch scratch) {
            for (int run = 0; run < rows.count(); run++) {
                int from = (int) rows.start(run);
                int count = (int) rows.end(run) - from;
                if (levels != null) {
                    count = nesting.add(levels, start(from), start(from + count));
                } else if (value != null) {
                    nesting.addValues(count);
                } else {
                    for (int i = 0; i < count; i++) {
                        nesting.add(key, 0, 1);
                    }
                }
                put(count, nesting, out);
            }
        }

        private void put(int count, Nesting nesting, ValueSink out) {
            if (value == null) {
                out.putBlanks(count * shape.scalars());
                return;
            }
            for (int i = 0; i < count; i++) {
                if (shape.varies() && nesting.isNull(out.count())) {
                    out.putBlanks(1);
                } else {
                    value.put(0, 1, out);
                }
            }
        }
    }
}
