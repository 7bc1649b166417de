package dev.sarissa.internal.file.lance.json;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.lance.decode.BufferSink;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.range.Rounds;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Spells JSONB by hand, and prints it. */
public final class JsonbSamples {
    /** What Lance stores for {@link #TEXT}. */
    public static final byte[] DOCUMENT = HexFormat.of()
            .parseHex("400000041000000110000001100000011000000120000003500000275000000d500000046162636550563280"
                    + "0000052000000220000009000000004000000010000004500160c004000000000000c3a9220a400000011000"
                    + "0001300000006480000000");

    public static final String TEXT =
            "{\"a\":22066,\"b\":[1,-2.5,null,true,\"é\\\"\\n\"],\"c\":{\"d\":false},\"e\":[]}";

    private JsonbSamples() {}

    static byte[] scalar(int kind, String hex) {
        return HexFormat.of().parseHex("20000000%x%07x%s".formatted(kind, hex.length() / 2, hex));
    }

    /** Arrays within each other. */
    static byte[] nested(int depth) {
        ByteBuffer bytes = ByteBuffer.allocate(8 * depth - 4);
        while (bytes.remaining() > 4) {
            bytes.putInt(0x80000001).putInt(0x50000000 | (bytes.remaining() - 4));
        }
        return bytes.putInt(0x80000000).array();
    }

    static byte[] print(byte[] jsonb) {
        try (BufferAllocator allocator = new RootAllocator(1 << 20);
                Decoding decoding = new Decoding(new Rounds(null), allocator, ByteBudget.unlimited())) {
            BufferSink out = decoding.sink(0);
            Jsonb.print(Slice.of(jsonb), out);
            byte[] text = new byte[(int) out.size()];
            out.finish().getBytes(0, text);
            return text;
        }
    }
}
