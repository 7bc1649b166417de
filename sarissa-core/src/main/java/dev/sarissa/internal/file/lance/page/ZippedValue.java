package dev.sarissa.internal.file.lance.page;

import static dev.sarissa.internal.file.lance.decode.UnknownEncodingException.known;

import dev.sarissa.internal.file.lance.decode.Decompressor;
import dev.sarissa.internal.file.lance.decode.Scratch;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.Symbols;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.proto.PageProtos;
import dev.sarissa.internal.file.lance.proto.PageProtos.Compression;
import dev.sarissa.internal.file.lance.proto.PageProtos.PackedField;
import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.List;

/** Undoes a compression that works on each value by itself. */
interface ZippedValue {
    /** Puts the value that is stored in these bytes. */
    void put(FileBytes in, long offset, long length, ValueSink out, Scratch scratch);

    /** About how many bytes a stored byte stands for, if the values vary in size. */
    default double expansion() {
        return 1;
    }

    /**
     * The codec of a leaf's values.
     *
     * @param bytes the size of each as it is stored, or -1 if that varies
     */
    static ZippedValue of(Compression compression, long bytes, ValueShape shape, int packedField) {
        if (packedField != Leaf.NOT_PACKED) {
            return bytes < 0
                    ? PackedVarying.of(compression, shape, packedField)
                    : packedFixed(compression, bytes, shape, packedField);
        }
        if (shape.varies() != bytes < 0) {
            throw Codecs.misfit();
        }
        return shape.varies() ? varying(compression) : fixed(compression, bytes, shape);
    }

    /** A value of a fixed size, just as Arrow holds it. */
    record Verbatim(long scalars) implements ZippedValue {
        @Override
        public void put(FileBytes in, long offset, long length, ValueSink out, Scratch scratch) {
            out.putScalars(in, offset, scalars);
        }
    }

    /** Fixed-size lists start with the validity of their items, at each depth where one of them is null. */
    private static ZippedValue fixed(Compression compression, long bytes, ValueShape shape) {
        List<Long> sizes = new ArrayList<>();
        Compression inner = compression;
        long items = 1;
        for (int depth = 0; depth < shape.sizes().size() && !Codecs.isNulls(inner); depth++) {
            PageProtos.FixedSizeList list = Codecs.list(inner, shape, depth);
            items *= list.getSize();
            if (list.getHasValidity()) {
                sizes.add((items + Byte.SIZE - 1) / Byte.SIZE);
            }
            inner = list.getItems();
        }
        boolean hasData = !Codecs.isNulls(inner);
        if (hasData) {
            sizes.add((items * Codecs.flatBits(inner) + Byte.SIZE - 1) / Byte.SIZE);
        }
        Codec codec = Codecs.chunk(compression, shape, Leaf.NOT_PACKED);
        if (sizes.stream().mapToLong(size -> size).sum() != bytes) {
            throw Codecs.misfit();
        }
        if (hasData && sizes.size() == 1 && shape.scalars() * shape.bits() == bytes * Byte.SIZE) {
            return new Verbatim(shape.scalars());
        }
        return (in, offset, length, out, scratch) -> {
            scratch.reset();
            List<Slice> parts = new ArrayList<>(sizes.size());
            long at = offset;
            for (long size : sizes) {
                parts.add(scratch.copy(in, at, size));
                at += size;
            }
            codec.decode(parts.iterator(), 1, scratch).put(0, 1, out);
        };
    }

    private static ZippedValue varying(Compression compression) {
        if (compression.hasGeneral()) {
            PageProtos.General general = known(known(compression).getGeneral());
            Codecs.offsetBytes(general.getValues());
            Decompressor decompressor = Codecs.decompressor(general);
            // Lance compresses long values in this way, and those are often compressed already, so they hardly expand.
            return (in, offset, length, out, scratch) -> {
                scratch.reset();
                decompressor.append(in, offset, length, out.data(), scratch);
                out.endValue();
            };
        }
        PageProtos.Fsst fsst = known(known(compression).getFsst());
        Codecs.offsetBytes(compression.hasFsst() ? fsst.getValues() : compression);
        Symbols symbols = compression.hasFsst() ? Symbols.of(fsst.getSymbols()) : null;
        if (symbols != null) {
            return new Fsst(symbols);
        }
        return (in, offset, length, out, scratch) -> {
            out.data().put(in, offset, length);
            out.endValue();
        };
    }

    /** Bytes that stand for symbols. */
    record Fsst(Symbols symbols) implements ZippedValue {
        @Override
        public void put(FileBytes in, long offset, long length, ValueSink out, Scratch scratch) {
            scratch.reset();
            Slice codes = scratch.copy(in, offset, length);
            symbols.expand(codes.bytes(), codes.start(), codes.start() + codes.length(), out.data());
            out.endValue();
        }

        @Override
        public double expansion() {
            return symbols.expansion();
        }
    }

    private static ZippedValue packedFixed(Compression compression, long bytes, ValueShape shape, int field) {
        Block.PackedField place = Codecs.packedField(compression, shape, field);
        if (place.structBytes() != bytes) {
            throw Codecs.misfit();
        }
        return (in, offset, length, out, scratch) -> out.putScalars(in, offset + place.start(), shape.scalars());
    }

    /** One field of a struct whose fields lie side by side, each after its length if that varies. */
    record PackedVarying(List<PackedField> fields, ZippedValue last) implements ZippedValue {
        static ZippedValue of(Compression compression, ValueShape shape, int field) {
            if (!known(compression).hasVariablePackedStruct()) {
                throw Codecs.unknown(compression);
            }
            List<PackedField> all = known(compression.getVariablePackedStruct()).getFieldsList();
            if (field >= all.size() || all.stream().anyMatch(each -> known(each).getValueBits() % Byte.SIZE != 0)) {
                throw Codecs.misfit();
            }
            PackedField wanted = all.get(field);
            long bytes = wanted.hasLengthBits() ? -1 : wanted.getValueBits() / Byte.SIZE;
            return new PackedVarying(
                    all.subList(0, field + 1), ZippedValue.of(wanted.getValues(), bytes, shape, Leaf.NOT_PACKED));
        }

        @Override
        public void put(FileBytes in, long offset, long length, ValueSink out, Scratch scratch) {
            long at = offset;
            long size = 0;
            for (PackedField field : fields) {
                at += size;
                size = field.getValueBits() / Byte.SIZE;
                if (field.hasLengthBits()) {
                    int width = Codecs.word(field.getLengthBits()) / Byte.SIZE;
                    size = in.word(at, width);
                    at += width;
                }
                if (size < 0 || size > offset + length - at) {
                    throw new MalformedException("a field lies outside its packed struct");
                }
            }
            last.put(in, at, size, out, scratch);
        }
    }
}
