package dev.sarissa.internal.interchange;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Builds one protobuf message in memory. */
final class MessageWriter {
    private static final int BUFFER_BYTES = 128;

    private final ByteString.Output bytes = ByteString.newOutput(BUFFER_BYTES);
    private final CodedOutputStream out = CodedOutputStream.newInstance(bytes, BUFFER_BYTES);

    private interface Write {
        void run() throws IOException;
    }

    MessageWriter number(int field, long value) {
        return write(() -> out.writeInt64(field, value));
    }

    MessageWriter text(int field, String value) {
        return write(() -> out.writeString(field, value));
    }

    MessageWriter bytes(int field, byte[] value) {
        return write(() -> out.writeByteArray(field, value));
    }

    MessageWriter message(int field, MessageWriter value) {
        return write(() -> out.writeBytes(field, value.finish()));
    }

    MessageWriter numbers(int field, List<Integer> values) {
        MessageWriter packed = new MessageWriter();
        values.forEach(value -> packed.write(() -> packed.out.writeInt32NoTag(value)));
        return message(field, packed);
    }

    MessageWriter map(int field, Map<String, String> entries) {
        new TreeMap<>(entries)
                .forEach((key, value) ->
                        message(field, new MessageWriter().text(1, key).text(2, value)));
        return this;
    }

    /** About how many bytes have been written. */
    int size() {
        return bytes.size();
    }

    ByteString finish() {
        write(out::flush);
        return bytes.toByteString();
    }

    private MessageWriter write(Write write) {
        try {
            write.run();
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e); // Memory does not fail this way.
        }
    }
}
