package dev.sarissa.internal.file.lance.page;

import static dev.sarissa.internal.file.lance.decode.UnknownEncodingException.known;

import dev.sarissa.internal.file.lance.decode.Decompressor;
import dev.sarissa.internal.file.lance.decode.Scratch;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.Symbols;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.proto.PageProtos;
import dev.sarissa.internal.file.lance.proto.PageProtos.Compression;
import dev.sarissa.internal.file.lance.proto.PageProtos.Compressor;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Makes the codec that a page describes, and refuses a description that does not give the values that are expected.
 *
 * @param isWhole whether the values are a dictionary or levels, which lie in one buffer, rather than a chunk's
 */
record Codecs(ValueShape shape, boolean isWhole) {
    /** The size of general compression's output is not recorded. This is typical of it. */
    static final double GENERAL_EXPANSION = 2;

    /** The codec of a chunk's values. */
    static Codec chunk(Compression compression, ValueShape shape, int packedField) {
        return new Codecs(shape, false).top(compression, packedField);
    }

    /** The codec of values that lie in one buffer. */
    static Codec whole(Compression compression, ValueShape shape) {
        return new Codecs(shape, true).top(compression, Leaf.NOT_PACKED);
    }

    static Codec levels(Compression compression) {
        return whole(compression, ValueShape.fixed(Short.SIZE));
    }

    private Codec top(Compression compression, int packedField) {
        if (compression.hasGeneral()) {
            PageProtos.General general = known(known(compression).getGeneral());
            return new General(decompressor(general), top(general.getValues(), packedField));
        }
        if (packedField != Leaf.NOT_PACKED) {
            return packed(compression, packedField);
        }
        return shape.varies() ? varying(compression, null) : fixed(compression, 0);
    }

    /** General compression applies to the first buffer alone. */
    private record General(Decompressor decompressor, Codec inner) implements Codec {
        @Override
        public Block decode(Iterator<Slice> buffers, int count, Scratch scratch) {
            List<Slice> all = new ArrayList<>(List.of(decompressor.decompress(Codec.next(buffers), scratch)));
            buffers.forEachRemaining(all::add);
            return inner.decode(all.iterator(), count, scratch);
        }

        @Override
        public double expansion() {
            return GENERAL_EXPANSION * inner.expansion();
        }
    }

    static Decompressor decompressor(PageProtos.General general) {
        Compressor compressor = known(general.getCompressor());
        return switch (compressor.getScheme()) {
            case LZ4 -> Decompressor.LZ4;
            case ZSTD -> Decompressor.ZSTD;
            case UNSPECIFIED, UNRECOGNIZED ->
                throw new UnknownEncodingException("the compression scheme " + compressor.getSchemeValue());
        };
    }

    /** The codec of what lies within {@code depth} of a value's fixed-size lists. */
    private Codec fixed(Compression compression, int depth) {
        if (isNulls(compression) && !shape.sizes().isEmpty()) {
            Block nulls = nullItems(depth);
            return (buffers, count, scratch) -> nulls;
        }
        if (depth < shape.sizes().size()) {
            PageProtos.FixedSizeList list = list(compression, shape, depth);
            int size = shape.sizes().get(depth);
            Codec items = fixed(list.getItems(), depth + 1);
            return (buffers, count, scratch) -> {
                Slice validity = list.getHasValidity() ? Codec.next(buffers) : null;
                return new Block.Lists(
                        depth, size, validity, items.decode(buffers, Math.multiplyExact(count, size), scratch));
            };
        }
        if (shape.bits() == 1 && compression.hasFlat() && bits(compression) == Byte.SIZE) {
            return (buffers, count, scratch) -> new Block.ByteBooleans(Codec.next(buffers));
        }
        if (bits(compression) != shape.bits()) {
            throw misfit();
        }
        return switch (compression.getKindCase()) {
            case FLAT -> (buffers, count, scratch) -> new Block.Fixed(Codec.next(buffers));
            case INLINE_BITPACKING -> new WordCodecs.InlineBitpacking(word(shape.bits()));
            case OUT_OF_LINE_BITPACKING -> {
                long packedBits = flatBits(compression.getOutOfLineBitpacking().getPacked());
                if (packedBits < 0 || packedBits > shape.bits()) {
                    throw misfit();
                }
                yield new WordCodecs.OutOfLineBitpacking(word(shape.bits()), (int) packedBits);
            }
            case RUN_LENGTH -> {
                int lengthBits = word(flatBits(compression.getRunLength().getLengths()));
                if (lengthBits == Long.SIZE) {
                    throw misfit();
                }
                yield new WordCodecs.RunLength(word(shape.bits()), lengthBits, isWhole);
            }
            case BYTE_STREAM_SPLIT -> new WordCodecs.ByteStreamSplit(word(shape.bits()));
            default -> throw unknown(compression);
        };
    }

    /** Whether a description is that of items which are all null, and so take no bytes. */
    static boolean isNulls(Compression compression) {
        return compression.hasConstant()
                && !known(known(compression).getConstant()).hasValue();
    }

    /**
     * Scalars that are all null, or fixed-size lists whose items are. Before Lance 11.1, the description of null items
     * took the place of that of their list. Later writers describe null lists in that way too, but then give a validity
     * around them that hides their items.
     */
    private Block nullItems(int depth) {
        List<Integer> sizes = shape.sizes();
        if (depth == sizes.size()) {
            return new Block.NullItems(depth - 1, 1);
        }
        long scalars = new ValueShape(shape.bits(), 0, sizes.subList(depth + 1, sizes.size())).scalars();
        return new Block.Lists(depth, sizes.get(depth), null, new Block.NullItems(depth, scalars));
    }

    static PageProtos.FixedSizeList list(Compression compression, ValueShape shape, int depth) {
        PageProtos.FixedSizeList list = known(known(compression).getFixedSizeList());
        if (list.getSize() != shape.sizes().get(depth)) {
            throw misfit();
        }
        return list;
    }

    /** The size of each scalar that a compression of fixed-width ones gives. */
    static long bits(Compression compression) {
        return switch (known(compression).getKindCase()) {
            case FLAT -> flatBits(compression);
            case INLINE_BITPACKING -> known(compression.getInlineBitpacking()).getBits();
            case OUT_OF_LINE_BITPACKING ->
                known(compression.getOutOfLineBitpacking()).getBits();
            case RUN_LENGTH -> flatBits(known(compression.getRunLength()).getValues());
            case BYTE_STREAM_SPLIT ->
                flatBits(known(compression.getByteStreamSplit()).getValues());
            case GENERAL -> bits(compression.getGeneral().getValues());
            default -> throw unknown(compression);
        };
    }

    static long flatBits(Compression compression) {
        if (!known(compression).hasFlat()) {
            throw unknown(compression);
        }
        return known(compression.getFlat()).getBits();
    }

    static int word(long bits) {
        if (bits % Byte.SIZE != 0 || !Words.isWidth(bits / Byte.SIZE)) {
            throw misfit();
        }
        return (int) bits;
    }

    private Codec varying(Compression compression, @Nullable Symbols symbols) {
        if (compression.hasFsst() && symbols == null) {
            PageProtos.Fsst fsst = known(known(compression).getFsst());
            return varying(fsst.getValues(), Symbols.of(fsst.getSymbols()));
        }
        return new Varying(offsetBytes(compression), isWhole, symbols);
    }

    /** The size of each offset of values that vary in size, and are stored as they are. */
    static int offsetBytes(Compression compression) {
        if (!known(compression).hasVariable()) {
            throw unknown(compression);
        }
        long bits = flatBits(known(compression.getVariable()).getOffsets());
        if (bits != Integer.SIZE && bits != Long.SIZE) {
            throw misfit();
        }
        return (int) bits / Byte.SIZE;
    }

    /**
     * Offsets, and then bytes. In a chunk, the offsets count from the buffer's start. A whole buffer starts with two
     * words instead: the bits of an offset, and where the bytes start, from which the offsets count.
     */
    private record Varying(
            int width, boolean isWhole, @Nullable Symbols symbols) implements Codec {
        @Override
        public Block decode(Iterator<Slice> buffers, int count, Scratch scratch) {
            Slice buffer = Codec.next(buffers);
            long offsetBytes = (count + 1L) * width;
            if (!isWhole) {
                if (buffer.word(0, width) < offsetBytes) {
                    throw new MalformedException("a value lies among the offsets of its chunk");
                }
                return new Block.Varying(buffer.slice(0, offsetBytes), width, buffer, symbols);
            }
            // Early writers gave the bits as one byte, and then the count of values.
            boolean isEarly = buffer.word(0, Integer.BYTES) >>> Byte.SIZE != 0;
            int header = 2 * width + (isEarly ? 1 : 0);
            if (buffer.word(0, Byte.BYTES) != (long) width * Byte.SIZE) {
                throw misfit();
            }
            return new Block.Varying(
                    buffer.slice(header, offsetBytes), width, buffer.from(buffer.word(header - width, width)), symbols);
        }

        @Override
        public double expansion() {
            return symbols == null ? 1 : symbols.expansion();
        }
    }

    private Codec packed(Compression compression, int field) {
        Block.PackedField place = packedField(compression, shape, field);
        return (buffers, count, scratch) ->
                new Block.PackedField(Codec.next(buffers), place.structBytes(), place.start(), place.bytes());
    }

    /** Where a field lies in packed structs whose fields all have a fixed size, as a block of no structs. */
    static Block.PackedField packedField(Compression compression, ValueShape shape, int field) {
        if (!known(compression).hasPackedStruct()) {
            throw unknown(compression);
        }
        PageProtos.PackedStruct packed = known(compression.getPackedStruct());
        List<Integer> widths = packed.getFieldBitsList().stream()
                .map(bits -> bits % Byte.SIZE == 0 ? Words.size(bits / Byte.SIZE) : -1)
                .toList();
        long all = widths.stream().mapToLong(bytes -> bytes).sum();
        if (widths.contains(-1)
                || field >= widths.size()
                || shape.bits() == 0
                || (long) widths.get(field) * Byte.SIZE != shape.scalars() * shape.bits()
                || flatBits(packed.getValues()) != all * Byte.SIZE) {
            throw misfit();
        }
        int start = widths.subList(0, field).stream().mapToInt(bytes -> bytes).sum();
        return new Block.PackedField(Slice.of(new byte[0]), Words.size(all), start, widths.get(field));
    }

    static MalformedException misfit() {
        return new MalformedException("a page does not hold values of its column's type");
    }

    static UnknownEncodingException unknown(Compression compression) {
        return new UnknownEncodingException("the encoding %s in this place"
                .formatted(known(compression).getKindCase().name().toLowerCase(Locale.ROOT)));
    }
}
