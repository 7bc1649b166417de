package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.Scratch;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.proto.PageProtos.FullZipLayout;
import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.storage.object.MalformedException;

/**
 * Lance's layout for wide values, in which any row is one range of bytes. An entry is a word with its levels, if the
 * page has any, and then its value if it is visible. A value whose size varies follows its length, and a null has
 * neither. Unless all rows have one size, a second buffer has the offset of each.
 */
final class FullZipPage extends Page {
    private static final int ENTRIES = 0;
    private static final int OFFSETS = 1;

    private final FullZipLayout layout;
    private final ZippedValue value;
    private final double expansion;
    private final int levelBytes;

    /** One of these is 0. */
    private final int lengthBytes;

    private final long valueBytes;

    FullZipPage(FullZipLayout layout, PageBuffers buffers, Leaf leaf) {
        super(buffers, leaf, layout.getLayersList());
        this.layout = layout;
        long levelBits =
                Integer.toUnsignedLong(layout.getRepetitionBits()) + Integer.toUnsignedLong(layout.getDefinitionBits());
        levelBytes = levelBits <= Short.SIZE ? (int) (levelBits + Byte.SIZE - 1) / Byte.SIZE : Integer.BYTES;
        lengthBytes = layout.hasLengthBits() ? Codecs.word(layout.getLengthBits()) / Byte.SIZE : 0;
        valueBytes = Integer.toUnsignedLong(layout.getValueBits()) / Byte.SIZE;
        value = ZippedValue.of(layout.getValues(), lengthBytes > 0 ? -1 : valueBytes, shape, leaf.packedField());
        expansion = value.expansion();
        buffers.require(hasOffsets() ? OFFSETS + 1 : ENTRIES + 1);
        boolean fits = hasOffsets()
                ? buffers.size(OFFSETS) % (buffers.rows() + 1L) == 0
                        && Words.isWidth(buffers.size(OFFSETS) / (buffers.rows() + 1L))
                : buffers.size(ENTRIES) == buffers.rows() * (levelBytes + valueBytes);
        if (!fits || levelBits >= Integer.SIZE || (layout.getRepetitionBits() > 0) != (key.rowLevel() > 0)) {
            throw new MalformedException("the buffers of a page do not fit its rows");
        }
    }

    private boolean hasOffsets() {
        return lengthBytes > 0 || key.rowLevel() > 0;
    }

    @Override
    Size size() {
        return new Size((double) Integer.toUnsignedLong(layout.getVisibleItems()), buffers.size(ENTRIES) * expansion);
    }

    @Override
    boolean isIndex(int buffer) {
        return buffer == OFFSETS;
    }

    @Override
    Index index(FileBytes in) {
        return new Indexed(hasOffsets() ? buffers.read(OFFSETS, in).bytes() : new byte[0]);
    }

    private final class Indexed implements Index {
        private final byte[] offsets;
        private final int width;

        Indexed(byte[] offsets) {
            this.offsets = offsets;
            width = offsets.length / (buffers.rows() + 1);
            if (width > 0 && !Words.ascend(offsets, 0, width, buffers.rows() + 1, buffers.size(ENTRIES))) {
                throw new MalformedException("the index of a page does not fit the page");
            }
        }

        private long offset(long row) {
            return buffers.offset(ENTRIES)
                    + (width == 0 ? row * (levelBytes + valueBytes) : Words.get(offsets, (int) row * width, width));
        }

        @Override
        public long heldBytes() {
            return offsets.length;
        }

        @Override
        public Size size(int from, int to) {
            Size share = FullZipPage.this
                    .size()
                    .times((double) (offset(to) - offset(from)) / Math.max(1, buffers.size(ENTRIES)));
            return key.rowLevel() > 0 ? share : new Size(to - from, share.varyingBytes());
        }

        @Override
        public void want(Ranges rows, Rounds rounds) {
            for (int run = 0; run < rows.count(); run++) {
                long start = offset(rows.start(run));
                rounds.want(start, offset(rows.end(run)) - start);
            }
        }

        @Override
        public void decode(Ranges rows, FileBytes in, Nesting nesting, ValueSink out, Scratch scratch) {
            for (int run = 0; run < rows.count(); run++) {
                int count = (int) (rows.end(run) - rows.start(run));
                if (levelBytes == 0 && value instanceof ZippedValue.Verbatim verbatim) {
                    nesting.addValues(count);
                    out.putScalars(in, offset(rows.start(run)), count * verbatim.scalars());
                } else {
                    for (long row = rows.start(run); row < rows.end(run); row++) {
                        decodeRow(offset(row), offset(row + 1), in, nesting, out, scratch);
                    }
                }
            }
        }

        private void decodeRow(long start, long end, FileBytes in, Nesting nesting, ValueSink out, Scratch scratch) {
            int definitionBits = layout.getDefinitionBits();
            long at = start;
            do {
                int levels = levelBytes == 0 ? 0 : (int) in.word(at, levelBytes);
                int repetition = levels >>> definitionBits;
                int definition = levels & ((1 << definitionBits) - 1);
                if ((at == start) != (repetition == key.rowLevel())) {
                    throw misplaced();
                }
                at += levelBytes;
                if (!nesting.add(key, repetition, definition)) {
                    continue;
                }
                if (lengthBytes > 0 && definition > 0) {
                    out.putBlanks(out.shape().scalars());
                    continue;
                }
                long length = lengthBytes > 0 ? in.word(at, lengthBytes) : valueBytes;
                at += lengthBytes;
                if (length < 0 || length > end - at) {
                    throw misplaced();
                }
                value.put(in, at, length, out, scratch);
                at += length;
            } while (at < end);
            if (at != end) {
                throw misplaced();
            }
        }
    }

    private static MalformedException misplaced() {
        return new MalformedException("a row does not lie where the index of its page says");
    }
}
