package dev.sarissa.sql.input;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.compression.Lz4CompressionCodec;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil;
import org.apache.commons.io.file.PathUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.Configuration;
import org.lwjgl.system.MemoryStack;
import org.lwjgl.util.lz4.LZ4FDecompressOptions;
import org.lwjgl.util.lz4.LZ4Frame;

/**
 * Arrow's codecs, but with the reference library for LZ4, which Feather files use unless told otherwise. Their blocks
 * refer to earlier ones, which lz4-java refuses and Arrow's own codec decodes at a few megabytes a second.
 */
final class ArrowCodecs extends CommonsCompressionFactory {
    @Override
    public CompressionCodec createCodec(CompressionUtil.CodecType type) {
        return type == CompressionUtil.CodecType.LZ4_FRAME ? new Lz4() : super.createCodec(type);
    }

    private static final class Lz4 extends Lz4CompressionCodec {
        private static final int VERSION = load();

        /** By default the library is unpacked to a folder with a known name, which another user could prepare. */
        private static int load() {
            try {
                Path folder = Files.createTempDirectory("sarissa-");
                Configuration.SHARED_LIBRARY_EXTRACT_PATH.set(folder.toString());
                int version = LZ4Frame.LZ4F_getVersion();
                PathUtils.deleteDirectory(folder);
                return version;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        protected ArrowBuf doDecompress(BufferAllocator allocator, ArrowBuf compressed) {
            int length = Math.toIntExact(readUncompressedLength(compressed));
            ByteBuffer frame = compressed.nioBuffer(Long.BYTES, Math.toIntExact(compressed.writerIndex() - Long.BYTES));
            try (MemoryStack stack = MemoryStack.stackPush();
                    ArrowBuf content = allocator.buffer(length)) {
                PointerBuffer context = stack.callocPointer(1);
                PointerBuffer written = stack.pointers(length);
                PointerBuffer read = stack.pointers(frame.remaining());
                LZ4FDecompressOptions defaults = LZ4FDecompressOptions.calloc(stack);
                ByteBuffer out = content.nioBuffer(0, length);
                LZ4Frame.LZ4F_createDecompressionContext(context, VERSION);
                long pending = LZ4Frame.LZ4F_decompress(context.get(0), out, written, frame, read, defaults);
                LZ4Frame.LZ4F_freeDecompressionContext(context.get(0));
                if (pending != 0 || written.get(0) != length) {
                    throw new IllegalArgumentException("its LZ4 data is damaged");
                }
                content.getReferenceManager().retain();
                return content.writerIndex(length);
            }
        }
    }
}
