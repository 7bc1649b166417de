package dev.sarissa.sql.input;

import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.compression.Lz4CompressionCodec;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil;

/** Arrow's codecs, with a faster decoder for LZ4, which is what Feather files use unless told otherwise. */
final class ArrowCodecs implements CompressionCodec.Factory {
    @Override
    public CompressionCodec createCodec(CompressionUtil.CodecType type) {
        return type == CompressionUtil.CodecType.LZ4_FRAME
                ? new Lz4()
                : CommonsCompressionFactory.INSTANCE.createCodec(type);
    }

    @Override
    public CompressionCodec createCodec(CompressionUtil.CodecType type, int level) {
        return createCodec(type);
    }

    private static final class Lz4 extends Lz4CompressionCodec {
        @Override
        protected ArrowBuf doDecompress(BufferAllocator allocator, ArrowBuf compressed) {
            byte[] frame = new byte[Math.toIntExact(compressed.writerIndex() - Long.BYTES)];
            compressed.getBytes(Long.BYTES, frame);
            if (!Lz4Frame.isPlain(frame)) {
                return super.doDecompress(allocator, compressed);
            }
            byte[] content = Lz4Frame.decode(frame, Math.toIntExact(readUncompressedLength(compressed)));
            ArrowBuf buffer = allocator.buffer(content.length);
            buffer.writeBytes(content);
            return buffer;
        }
    }
}
