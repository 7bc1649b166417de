package dev.sarissa.internal.file.lance.page;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.lance.decode.Scratch;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.proto.PageProtos.MiniBlockLayout;
import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lance's layout for narrow values: chunks of a few KiB that are each decoded as a whole. Its buffers are the table of
 * chunks, the chunks, a dictionary if it has one, and for lists the count of rows that end in each chunk.
 */
final class MiniBlockPage extends Page {
    private static final int TABLE = 0;
    private static final int CHUNKS = 1;
    private static final int DICTIONARY = 2;
    private static final int ALIGNMENT = 8;

    private final MiniBlockLayout layout;
    private final @Nullable Codec repetition;
    private final @Nullable Codec definition;
    private final Codec values;
    private final double expansion;
    private final @Nullable Codec dictionaryCodec;
    private final int indexBytes;

    /** The size of a word of the table, and of the size of a chunk's buffer of values. */
    private final int sizeBytes;

    MiniBlockPage(MiniBlockLayout layout, PageBuffers buffers, Leaf leaf) {
        super(buffers, leaf, layout.getLayersList());
        this.layout = layout;
        repetition = layout.hasRepetition() ? Codecs.levels(layout.getRepetition()) : null;
        definition = layout.hasDefinition() ? Codecs.levels(layout.getDefinition()) : null;
        if (layout.hasDictionary() && leaf.packedField() == Leaf.NOT_PACKED) {
            dictionaryCodec = Codecs.whole(layout.getDictionary(), shape);
            indexBytes = Codecs.word(Codecs.bits(layout.getValues())) / Byte.SIZE;
            values = Codecs.chunk(layout.getValues(), ValueShape.fixed(indexBytes * Byte.SIZE), Leaf.NOT_PACKED);
        } else {
            dictionaryCodec = null;
            indexBytes = 0;
            values = Codecs.chunk(layout.getValues(), shape, leaf.packedField());
        }
        expansion = values.expansion();
        sizeBytes = layout.getLargeChunks() ? Integer.BYTES : Short.BYTES;
        buffers.require(CHUNKS + 1 + (dictionaryCodec == null ? 0 : 1) + (repetition == null ? 0 : 1));
        if (repetition == null ? layout.getItems() != buffers.rows() : layout.getRepetitionIndexDepth() < 1) {
            throw new MalformedException("a page's values do not fit its rows");
        }
    }

    @Override
    @Nullable
    Size size() {
        return dictionaryCodec != null && shape.varies()
                ? null
                : new Size((double) layout.getItems(), buffers.size(CHUNKS) * expansion);
    }

    @Override
    boolean isIndex(int buffer) {
        return buffer != CHUNKS;
    }

    @Override
    Index index(FileBytes in) {
        Slice table = buffers.read(TABLE, in);
        Dictionary dictionary = null;
        if (dictionaryCodec != null) {
            int count = Words.size(layout.getDictionaryItems());
            Iterator<Slice> stored = List.of(buffers.read(DICTIONARY, in)).iterator();
            dictionary = new Dictionary(dictionaryCodec.decode(stored, count, Scratch.lasting()), count, shape);
        }
        ChunkTable chunks = new ChunkTable(table, sizeBytes, Words.size(layout.getItems()), buffers.size(CHUNKS));
        if (repetition != null) {
            chunks.countRows(buffers.read(buffers.count() - 1, in), layout.getRepetitionIndexDepth(), buffers.rows());
        }
        return new Indexed(chunks, dictionary);
    }

    private final class Indexed implements Index {
        private final ChunkTable chunks;
        private final @Nullable Dictionary dictionary;

        Indexed(ChunkTable chunks, @Nullable Dictionary dictionary) {
            this.chunks = chunks;
            this.dictionary = dictionary;
        }

        @Override
        public long heldBytes() {
            return chunks.heldBytes() + (dictionary == null ? 0 : dictionary.heldBytes());
        }

        @Override
        public Size size(int from, int to) {
            Size stored = chunks.before(to).plus(chunks.before(from).times(-1));
            return new Size(
                    stored.values(),
                    dictionary == null ? stored.varyingBytes() * expansion : stored.values() * dictionary.meanBytes());
        }

        @Override
        public void want(Ranges rows, Rounds rounds) {
            int last = 0;
            for (int run = 0; run < rows.count(); run++) {
                if (run == 0 || rows.end(run) >= chunks.firstRow(last + 1)) {
                    int first = chunks.startOf(rows.start(run), last);
                    last = chunks.endOf(rows.end(run), first);
                    rounds.want(
                            buffers.offset(CHUNKS) + chunks.offset(first),
                            chunks.offset(last + 1) - chunks.offset(first));
                }
            }
        }

        @Override
        public void decode(Ranges rows, FileBytes in, Nesting nesting, ValueSink out, Scratch scratch) {
            Chunk chunk = null;
            for (int run = 0; run < rows.count(); run++) {
                int first = chunks.startOf(rows.start(run), chunk == null ? 0 : chunk.number);
                int last = chunks.endOf(rows.end(run), first);
                for (int number = first; number <= last; number++) {
                    chunk = chunk != null && chunk.number == number ? chunk : new Chunk(number, in, scratch);
                    chunk.put((int) rows.start(run), (int) rows.end(run), nesting, out);
                }
            }
        }

        /** A decoded chunk, and how far a read has come in it. */
        private final class Chunk {
            private final int number;
            private final Levels levels;
            private final Block block;
            private int entry;
            private int value;

            /** The first row that begins at or after {@link #entry}. */
            private int row;

            /** A chunk starts with its count of entries and the size of each buffer. All parts are padded. */
            Chunk(int number, FileBytes in, Scratch scratch) {
                this.number = number;
                row = chunks.firstRow(number);
                scratch.reset();
                long offset = chunks.offset(number);
                Slice bytes = scratch.copy(in, buffers.offset(CHUNKS) + offset, chunks.offset(number + 1) - offset);
                int levelBuffers = (repetition == null ? 0 : 1) + (definition == null ? 0 : 1);
                long count = (long) levelBuffers + Words.size(layout.getValueBuffers());
                long sizeAt = Short.BYTES;
                long at = sizeAt + (long) levelBuffers * Short.BYTES + (count - levelBuffers) * sizeBytes;
                List<Slice> parts = new ArrayList<>(4);
                for (int part = 0; part < count; part++) {
                    int width = part < levelBuffers ? Short.BYTES : sizeBytes;
                    at = (at + ALIGNMENT - 1) & -ALIGNMENT;
                    parts.add(bytes.slice(at, bytes.word(sizeAt, width)));
                    at += parts.get(part).length();
                    sizeAt += width;
                }
                int valueCount = chunks.values(number);
                int entries = repetition == null ? valueCount : entries((int) bytes.word(0, Short.BYTES), parts);
                levels = new Levels(
                        key,
                        words(repetition, parts.subList(0, Math.min(1, levelBuffers)), entries, scratch),
                        words(definition, parts.subList(Math.max(0, levelBuffers - 1), levelBuffers), entries, scratch),
                        entries);
                if (levels.countVisible(0, entries) != valueCount
                        || levels.countRows() != chunks.firstRow(number + 1) - row
                        || (levels.repetition(0) != key.rowLevel()) != chunks.isContinuing(number)) {
                    throw new MalformedException("a chunk's levels do not fit its values and rows");
                }
                block = values.decode(parts.listIterator(levelBuffers), valueCount, scratch);
            }

            /** Many empty lists can overflow a chunk's count of entries. The buffers of levels then give the rest. */
            private int entries(int lowBits, List<Slice> parts) {
                long found = requireNonNull(repetition).count(parts.get(0), lowBits);
                found = found < 0 && definition != null ? definition.count(parts.get(1), lowBits) : found;
                if (found >= 0 && (found & 0xffff) != lowBits) {
                    throw new MalformedException("a chunk's levels do not fit their count");
                }
                return found < 0 ? lowBits : Words.size(found);
            }

            private static @Nullable Slice words(@Nullable Codec codec, List<Slice> parts, int count, Scratch scratch) {
                return codec == null ? null : codec.words(parts.iterator(), count, scratch);
            }

            /** Puts what the chunk has of a run of rows, which follows those that it was asked for before. */
            void put(int from, int to, Nesting nesting, ValueSink out) {
                if (from >= row) {
                    int start = levels.rowStart(entry, from - row);
                    value += levels.countVisible(entry, start);
                    entry = start;
                    row = from;
                }
                int end = to < chunks.firstRow(number + 1) ? levels.rowStart(entry, to - row) : levels.count();
                int count = nesting.add(levels, entry, end);
                if (dictionary == null) {
                    block.put(value, value + count, out);
                } else {
                    dictionary.put(((Block.Fixed) block).data(), indexBytes, value, value + count, nesting, out);
                }
                entry = end;
                value += count;
                row = to;
            }
        }
    }
}
