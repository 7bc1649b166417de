package dev.sarissa.internal.file.lance.decode;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.storage.object.MalformedException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;

/** Decompresses what {@link Decompressor#ZSTD} describes. */
final class ZstdBuffers {
    private static final int MAGIC = 0xFD2FB528;

    /** A size is believed up to this ratio. Beyond it, the frame has to bear it out step by step. */
    private static final int LIKELY_RATIO = 256;

    /** A larger value does not pass through the heap as a whole. */
    private static final int WHOLE_BYTES_MAX = 8 << 20;

    private static final int PIECE_BYTES = 64 << 10;

    /** Making a context costs more than decompressing a short value, and only closing it frees its native memory. */
    private static final Queue<ZstdDecompressCtx> IDLE =
            new ArrayBlockingQueue<>(4 * Runtime.getRuntime().availableProcessors());

    private ZstdBuffers() {}

    static Slice decompress(Slice in, Scratch scratch) {
        if (in.length() == 0) {
            return in;
        }
        ZstdDecompressCtx context = Objects.requireNonNullElseGet(IDLE.poll(), ZstdDecompressCtx::new);
        try {
            return decompress(in, scratch, context);
        } finally {
            if (!IDLE.offer(context)) {
                context.close();
            }
        }
    }

    private static Slice decompress(Slice in, Scratch scratch, ZstdDecompressCtx context) {
        boolean isSized = in.length() >= Long.BYTES && (int) in.word(0, Integer.BYTES) != MAGIC;
        Slice frame = isSized ? in.from(Long.BYTES) : in;
        long size = isSized ? Words.size(in.word(0, Long.BYTES)) : Integer.MAX_VALUE - Long.BYTES;
        for (long room = (long) in.length() * (isSized ? LIKELY_RATIO : 4); ; room *= 4) {
            Slice out = scratch.take(Math.min(size, room));
            try {
                int found = context.decompressByteArray(
                        out.bytes(), out.start(), out.length(), frame.bytes(), frame.start(), frame.length());
                if (isSized && found != size) {
                    throw Decompressor.misfit();
                }
                return out.slice(0, found);
            } catch (ZstdException e) {
                if (e.getErrorCode() != Zstd.errDstSizeTooSmall() || room >= size) {
                    throw new MalformedException("a buffer cannot be decompressed", e);
                }
            }
        }
    }

    /** Whether a value starts with a size for which it should be {@linkplain #stream streamed}. */
    static boolean isLarge(FileBytes in, long offset, long length) {
        long size = length < Long.BYTES ? 0 : in.word(offset, Long.BYTES);
        return (int) size != MAGIC && size > WHOLE_BYTES_MAX;
    }

    /** Puts the content of a value that starts with its size, piece by piece. */
    static void stream(FileBytes in, long offset, long length, BufferSink out, Scratch scratch) {
        long start = out.size();
        long end = start + Words.size(in.word(offset, Long.BYTES));
        Slice piece = scratch.take(PIECE_BYTES);
        try (InputStream content =
                new ZstdInputStreamNoFinalizer(new Frame(in, offset + Long.BYTES, offset + length))) {
            for (int count = PIECE_BYTES; count == PIECE_BYTES && out.size() <= end; ) {
                if (Math.max(length, out.size() - start) * LIKELY_RATIO >= end - start) {
                    out.makeRoom(end);
                }
                count = content.readNBytes(piece.bytes(), piece.start(), PIECE_BYTES);
                out.put(piece.bytes(), piece.start(), count);
            }
        } catch (IOException e) {
            throw new MalformedException("a buffer cannot be decompressed", e);
        }
        if (out.size() != end) {
            throw Decompressor.misfit();
        }
    }

    /** A range of a file's bytes. */
    private static final class Frame extends InputStream {
        private final FileBytes in;
        private final long end;
        private long next;

        Frame(FileBytes in, long start, long end) {
            this.in = in;
            this.next = start;
            this.end = end;
        }

        @Override
        public int read() {
            return next == end ? -1 : (int) in.word(next++, Byte.BYTES);
        }

        @Override
        public int read(byte[] to, int at, int length) {
            int count = (int) Math.min(length, end - next);
            in.copy(next, count, to, at);
            next += count;
            return count == 0 && length > 0 ? -1 : count;
        }
    }
}
