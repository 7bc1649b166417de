package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.storage.object.MalformedException;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;

/** The general compression of a buffer or a value, in the framing that Lance gives it. */
public enum Decompressor {
    /** A block, after its size as 4 bytes. */
    LZ4 {
        private static final int RATIO_MAX = 255;

        @Override
        public Slice decompress(Slice in, Scratch scratch) {
            long size = in.word(0, Integer.BYTES);
            if (size > (long) in.length() * RATIO_MAX) {
                throw misfit();
            }
            Slice block = in.from(Integer.BYTES);
            Slice out = scratch.take(size);
            try {
                int found = LZ4Factory.safeInstance()
                        .safeDecompressor()
                        .decompress(
                                block.bytes(), block.start(), block.length(), out.bytes(), out.start(), out.length());
                if (found != size) {
                    throw misfit();
                }
            } catch (LZ4Exception e) {
                throw new MalformedException("a buffer cannot be decompressed", e);
            }
            return out;
        }
    },

    /** A frame, after its size as 8 bytes. Early writers left the size out. */
    ZSTD {
        @Override
        public Slice decompress(Slice in, Scratch scratch) {
            return ZstdBuffers.decompress(in, scratch);
        }

        @Override
        public void append(FileBytes in, long offset, long length, BufferSink out, Scratch scratch) {
            if (ZstdBuffers.isLarge(in, offset, length)) {
                ZstdBuffers.stream(in, offset, length, out, scratch);
            } else {
                super.append(in, offset, length, out, scratch);
            }
        }
    };

    /** The content of a compressed buffer, in a slice of the scratch. */
    public abstract Slice decompress(Slice in, Scratch scratch);

    /** Puts the content of a value that is compressed by itself. */
    public void append(FileBytes in, long offset, long length, BufferSink out, Scratch scratch) {
        Slice value = decompress(scratch.copy(in, offset, length), scratch);
        out.put(value.bytes(), value.start(), value.length());
    }

    static MalformedException misfit() {
        return new MalformedException("a compressed buffer does not have the size that it claims");
    }
}
