package dev.sarissa.internal.lance.decode;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import dev.sarissa.internal.object.MalformedException;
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
        private static final int MAGIC = 0xFD2FB528;

        /** A size is believed up to this ratio. Beyond it, the frame has to bear it out step by step. */
        private static final int LIKELY_RATIO = 256;

        @Override
        public Slice decompress(Slice in, Scratch scratch) {
            if (in.length() == 0) {
                return in;
            }
            boolean isSized = in.length() >= Long.BYTES && (int) in.word(0, Integer.BYTES) != MAGIC;
            Slice frame = isSized ? in.from(Long.BYTES) : in;
            long size = isSized ? Words.size(in.word(0, Long.BYTES)) : Integer.MAX_VALUE - Long.BYTES;
            for (long room = (long) in.length() * (isSized ? LIKELY_RATIO : 4); ; room *= 4) {
                Slice out = scratch.take(Math.min(size, room));
                try {
                    int found = CONTEXT.get()
                            .decompressByteArray(
                                    out.bytes(),
                                    out.start(),
                                    out.length(),
                                    frame.bytes(),
                                    frame.start(),
                                    frame.length());
                    if (isSized && found != size) {
                        throw misfit();
                    }
                    return out.slice(0, found);
                } catch (ZstdException e) {
                    if (e.getErrorCode() != Zstd.errDstSizeTooSmall() || room >= size) {
                        throw new MalformedException("a buffer cannot be decompressed", e);
                    }
                }
            }
        }
    };

    /** Making a context costs more than decompressing a short value. Its memory is freed once its thread has ended. */
    private static final ThreadLocal<ZstdDecompressCtx> CONTEXT = ThreadLocal.withInitial(ZstdDecompressCtx::new);

    /** The content of a compressed buffer, in a slice of the scratch. */
    public abstract Slice decompress(Slice in, Scratch scratch);

    private static MalformedException misfit() {
        return new MalformedException("a compressed buffer does not have the size that it claims");
    }
}
