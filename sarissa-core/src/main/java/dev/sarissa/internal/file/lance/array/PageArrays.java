package dev.sarissa.internal.file.lance.array;

import static dev.sarissa.internal.file.lance.decode.UnknownEncodingException.known;

import dev.sarissa.internal.file.lance.decode.Decompressor;
import dev.sarissa.internal.file.lance.decode.Scratch;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.Symbols;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.proto.ArrayProtos;
import dev.sarissa.internal.file.lance.proto.ArrayProtos.ArrayEncoding;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Checks the encoding of a page against what its column should hold, and makes its arrays for one read.
 *
 * @param dictionary collects the buffers of a dictionary's items, if those are being made
 */
record PageArrays(
        PhysicalColumn.Page page, Fetch fetch, @Nullable List<PageBytes> dictionary) {
    /** How a read uses a buffer. */
    private enum Use {
        VALUES,
        INDEX
    }

    /** Values of one size. */
    private record Scalars(PageBytes bytes, long bits) {}

    /** What is cached of a buffer depends on the encoding that refers to it. */
    private record BufferKey(PhysicalColumn.Page page, Object encoding) {}

    PageArrays(PhysicalColumn.Page page, Fetch fetch) {
        this(page, fetch, null);
    }

    /** {@code hasDictionaryType} tells whether the file's own type of the leaf is a dictionary. */
    EncodedArray leaf(ValueShape shape, boolean hasDictionaryType) {
        return values(page.encoding, shape, 0, hasDictionaryType ? 0 : 1);
    }

    private EncodedArray values(ArrayEncoding stored, ValueShape shape, int depth, int firstIndex) {
        ArrayEncoding encoding = withoutWrapper(stored);
        return switch (encoding.getKindCase()) {
            case NULLABLE -> nullable(encoding.getNullable(), shape, depth, firstIndex);
            case FIXED_SIZE_LIST -> {
                ArrayProtos.FixedSizeList list = known(encoding.getFixedSizeList());
                require(depth < shape.sizes().size() && shape.sizes().get(depth) == list.getSize());
                yield new EncodedArray.Vectors(values(list.getItems(), shape, depth + 1, firstIndex), list.getSize());
            }
            case FLAT, BIT_STREAM, BIT_LANES, CONSTANT -> flat(encoding, shape, depth);
            case BINARY -> binary(encoding, shape, null);
            case FSST -> {
                ArrayProtos.Fsst fsst = known(encoding.getFsst());
                yield binary(withoutWrapper(fsst.getBinary()), shape, Symbols.of(fsst.getSymbols()));
            }
            case FIXED_SIZE_BINARY -> {
                ArrayProtos.FixedSizeBinary binary = known(encoding.getFixedSizeBinary());
                Scalars bytes = scalars(binary.getBytes(), Use.VALUES);
                int width = Words.size(binary.getWidth());
                require(shape.varies() && (bytes.bits() == Byte.SIZE || bytes.bits() == (long) width * Byte.SIZE));
                yield new EncodedArray.EvenBinary(bytes.bytes(), width);
            }
            case DICTIONARY -> dictionary(known(encoding.getDictionary()), shape, depth, firstIndex);
            case LIST, STRUCT, PACKED_STRUCT, KIND_NOT_SET -> throw misfit();
        };
    }

    private EncodedArray nullable(ArrayProtos.Nullability nullable, ValueShape shape, int depth, int firstIndex) {
        if (nullable.hasAll()) {
            known(nullable.getAll());
            return new EncodedArray.Nulls(depth);
        }
        ArrayProtos.Nullability.Some some = known(nullable.getSome());
        Scalars validity = scalars(some.getValidity(), Use.INDEX);
        require(validity.bits() == 1);
        return new EncodedArray.SomeNulls(
                new EncodedArray.Bits(validity.bytes()), values(some.getValues(), shape, depth, firstIndex), depth);
    }

    private EncodedArray flat(ArrayEncoding encoding, ValueShape shape, int depth) {
        require(depth == shape.sizes().size());
        Scalars scalars = scalars(encoding, Use.VALUES);
        if (encoding.hasConstant() && shape.varies()) {
            return new EncodedArray.EvenBinary(scalars.bytes(), (int) (scalars.bits() / Byte.SIZE));
        }
        require(shape.bits() > 0 && scalars.bits() == shape.bits());
        return shape.bits() == 1
                ? new EncodedArray.Bits(scalars.bytes())
                : new EncodedArray.Flat(scalars.bytes(), shape.bits() / Byte.SIZE);
    }

    private EncodedArray binary(ArrayEncoding encoding, ValueShape shape, @Nullable Symbols symbols) {
        ArrayProtos.Binary binary = known(encoding.getBinary());
        Scalars bytes = scalars(binary.getBytes(), Use.VALUES);
        require(shape.varies() && bytes.bits() == Byte.SIZE);
        Ends ends =
                ends(binary.getEnds(), binary.getNullAdjustment(), bytes.bytes().size());
        return new EncodedArray.Binary(ends, bytes.bytes(), symbols, symbols == null ? 1 : symbols.expansion());
    }

    private EncodedArray dictionary(ArrayProtos.Dictionary encoding, ValueShape shape, int depth, int firstIndex) {
        require(dictionary == null);
        List<PageBytes> buffers = new ArrayList<>();
        EncodedArray items = new PageArrays(page, fetch, buffers).values(encoding.getItems(), shape, depth, firstIndex);
        EncodedArray.Flat indices = integers(encoding.getIndices(), Use.VALUES);
        return new EncodedArray.Dictionary(indices, firstIndex, items, Words.size(encoding.getSize()), buffers, depth);
    }

    /** One of the fields of a packed struct. */
    EncodedArray packedField(ValueShape shape, int field, int fields) {
        ArrayProtos.PackedStruct packed = known(withoutWrapper(page.encoding).getPackedStruct());
        long[] widths = widths(packed);
        require(widths.length == fields && widths[field] * Byte.SIZE == shape.scalars() * shape.bits());
        return new EncodedArray.PackedField(
                buffer(packed.getBuffer(), Use.VALUES),
                Arrays.stream(widths).sum(),
                Arrays.stream(widths, 0, field).sum(),
                widths[field],
                Words.size(shape.scalars()));
    }

    EncodedArray blobs() {
        ArrayProtos.PackedStruct packed = known(withoutWrapper(page.encoding).getPackedStruct());
        require(Arrays.equals(widths(packed), new long[] {Long.BYTES, Long.BYTES}));
        return new EncodedArray.Blobs(
                buffer(packed.getBuffer(), Use.INDEX), new PageBytes.Direct(fetch, 0, page.fileBytes));
    }

    private static long[] widths(ArrayProtos.PackedStruct packed) {
        return packed.getFieldsList().stream().mapToLong(PageArrays::width).toArray();
    }

    private static long width(ArrayEncoding stored) {
        ArrayEncoding field = withoutWrapper(stored);
        if (field.hasFixedSizeList()) {
            ArrayProtos.FixedSizeList list = known(field.getFixedSizeList());
            return Words.size(list.getSize() * width(list.getItems()));
        }
        ArrayProtos.Flat flat = known(field.getFlat());
        require(flat.getBits() > 0 && flat.getBits() % Byte.SIZE == 0 && !flat.hasCompressor());
        return Words.size(flat.getBits() / Byte.SIZE);
    }

    /** The encoding of a page of lists. */
    static ArrayProtos.Lists lists(PhysicalColumn.Page page) {
        require(known(page.encoding).hasList() && page.encoding.getList().getItems() >= 0);
        return known(page.encoding.getList());
    }

    Ends listEnds() {
        ArrayProtos.Lists lists = lists(page);
        return ends(lists.getEnds(), lists.getNullAdjustment(), lists.getItems());
    }

    private Ends ends(ArrayEncoding encoding, long nullAdjustment, long limit) {
        EncodedArray.Flat words = integers(encoding, Use.INDEX);
        return new Ends(words.bytes(), words.width(), nullAdjustment, limit);
    }

    private EncodedArray.Flat integers(ArrayEncoding encoding, Use use) {
        Scalars words = scalars(encoding, use);
        return new EncodedArray.Flat(words.bytes(), wordBits(words.bits()) / Byte.SIZE);
    }

    private static int wordBits(long bits) {
        require(bits % Byte.SIZE == 0 && Words.isWidth(bits / Byte.SIZE));
        return (int) bits;
    }

    private Scalars scalars(ArrayEncoding stored, Use use) {
        ArrayEncoding encoding = withoutWrapper(stored);
        if (encoding.hasConstant()) {
            byte[] value = known(encoding.getConstant()).getValue().toByteArray();
            return new Scalars(new PageBytes.Repeated(Slice.of(value)), (long) value.length * Byte.SIZE);
        } else if (encoding.hasBitStream()) {
            ArrayProtos.BitStream stream = known(encoding.getBitStream());
            int bits = wordBits(stream.getBits());
            return packed(
                    stream,
                    stream.getBuffer(),
                    stream.getPackedBits(),
                    bits,
                    bytes -> BitPacking.unpackStream(bytes, (int) stream.getPackedBits(), bits, stream.getSigned()));
        } else if (encoding.hasBitLanes()) {
            ArrayProtos.BitLanes lanes = known(encoding.getBitLanes());
            int bits = wordBits(lanes.getBits());
            return packed(
                    lanes,
                    lanes.getBuffer(),
                    lanes.getPackedBits(),
                    bits,
                    bytes -> BitPacking.unpackLanes(bytes, (int) lanes.getPackedBits(), bits));
        }
        require(encoding.hasFlat());
        ArrayProtos.Flat flat = known(encoding.getFlat());
        Decompressor decompressor = flat.hasCompressor() ? decompressor(known(flat.getCompressor())) : null;
        return new Scalars(
                decompressor == null
                        ? buffer(flat.getBuffer(), use)
                        : whole(flat, flat.getBuffer(), bytes -> decompressor.decompress(bytes, Scratch.lasting())),
                flat.getBits());
    }

    private Scalars packed(
            Object encoding, ArrayProtos.Buffer buffer, long packedBits, int bits, UnaryOperator<Slice> unpack) {
        require(0 <= packedBits && packedBits <= bits);
        return new Scalars(
                packedBits == 0 ? new PageBytes.Repeated(Slice.of(new byte[1])) : whole(encoding, buffer, unpack),
                bits);
    }

    private static @Nullable Decompressor decompressor(ArrayProtos.Compressor compressor) {
        return switch (compressor.getScheme()) {
            case "none" -> null;
            case "zstd" -> Decompressor.ZSTD;
            case "lz4" -> Decompressor.LZ4;
            default -> throw new UnknownEncodingException("the compression '%.40s'".formatted(compressor.getScheme()));
        };
    }

    private PageBytes buffer(ArrayProtos.Buffer buffer, Use use) {
        if (dictionary != null) {
            return whole(buffer, buffer, UnaryOperator.identity());
        }
        return switch (use) {
            case VALUES -> new PageBytes.Direct(fetch, page.offset(buffer), page.size(buffer));
            case INDEX ->
                new PageBytes.Segments(fetch, new BufferKey(page, buffer), page.offset(buffer), page.size(buffer));
        };
    }

    private PageBytes whole(Object encoding, ArrayProtos.Buffer buffer, UnaryOperator<Slice> expand) {
        PageBytes bytes = new PageBytes.Whole(
                fetch, new BufferKey(page, encoding), page.offset(buffer), page.size(buffer), expand);
        if (dictionary != null) {
            dictionary.add(bytes);
        }
        return bytes;
    }

    /** Lance wraps most arrays that have no nulls in an encoding that says just that. */
    private static ArrayEncoding withoutWrapper(ArrayEncoding encoding) {
        ArrayProtos.Nullability nullable = known(known(encoding).getNullable());
        return nullable.hasNone() ? withoutWrapper(known(nullable.getNone()).getValues()) : encoding;
    }

    private static void require(boolean fits) {
        if (!fits) {
            throw misfit();
        }
    }

    private static MalformedException misfit() {
        return new MalformedException("the encoding of a page does not fit its column");
    }
}
