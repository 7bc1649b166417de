package dev.sarissa.internal.interchange;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import dev.sarissa.internal.storage.object.MalformedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A cursor over the fields of one protobuf message. A field that is not read is skipped. */
final class MessageReader {
    private final CodedInputStream in;

    /** The tag of the field whose value comes next, or 0. */
    private int tag;

    MessageReader(CodedInputStream in) {
        this.in = in;
    }

    MessageReader(byte[] message) {
        this(CodedInputStream.newInstance(message));
    }

    private interface Read<T> {
        T from(CodedInputStream in) throws IOException;
    }

    /** Moves to the next field, and returns its number, or 0 at the end. */
    int next() {
        try {
            if (tag != 0) {
                in.skipField(tag);
            }
            // The limit of 2 GiB then applies to each field, and not to a manifest.
            in.resetSizeCounter();
            tag = in.readTag();
            return WireFormat.getTagFieldNumber(tag);
        } catch (IOException e) {
            throw malformed(e);
        }
    }

    long number() {
        return read(WireFormat.WIRETYPE_VARINT, CodedInputStream::readInt64);
    }

    String text() {
        return read(WireFormat.WIRETYPE_LENGTH_DELIMITED, CodedInputStream::readString);
    }

    byte[] bytes() {
        return read(WireFormat.WIRETYPE_LENGTH_DELIMITED, CodedInputStream::readByteArray);
    }

    MessageReader message() {
        return new MessageReader(bytes());
    }

    /** Adds the values of a repeated 32-bit field, packed or not. */
    void addTo(List<Integer> values) {
        if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT) {
            values.add((int) number());
            return;
        }
        CodedInputStream packed = message().in;
        try {
            while (!packed.isAtEnd()) {
                values.add(packed.readInt32());
            }
        } catch (IOException e) {
            throw malformed(e);
        }
    }

    /** Adds an entry of a map from text to text. */
    void addTo(Map<String, String> map) {
        MessageReader entry = message();
        String key = "";
        String value = "";
        for (int field = entry.next(); field != 0; field = entry.next()) {
            if (field == 1) {
                key = entry.text();
            } else if (field == 2) {
                value = entry.text();
            }
        }
        map.put(key, value);
    }

    private <T> T read(int wireType, Read<T> read) {
        if (WireFormat.getTagWireType(tag) != wireType) {
            throw new MalformedException(
                    "its field %d has the wrong type".formatted(WireFormat.getTagFieldNumber(tag)));
        }
        tag = 0;
        try {
            return read.from(in);
        } catch (IOException e) {
            throw malformed(e);
        }
    }

    private static MalformedException malformed(IOException cause) {
        return new MalformedException("it does not parse", cause);
    }
}
