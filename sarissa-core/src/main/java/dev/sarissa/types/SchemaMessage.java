package dev.sarissa.types;

import dev.sarissa.InvalidInputException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntFunction;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.flatbuf.Union;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads an Arrow IPC schema message. Java's FlatBuffers has no verifier: Arrow allocates whatever a length says, and
 * follows fields that contain themselves. So the message is walked first, and must not describe more than it can hold.
 */
public final class SchemaMessage {
    private static final int PREFIX_BYTES = 2 * Integer.BYTES;

    /** Well above what a column may have, so that one that is merely too deep is refused by its name. */
    private static final int DEPTH_MAX = 128;

    /** A writer may store a repeated text once. */
    private static final int SHARING_MAX = 16;

    /** The least that a field or a pair of metadata takes: an offset to it, and its own to its layout. */
    private static final int TABLE_BYTES = 2 * Integer.BYTES;

    private long bytesLeft;

    private SchemaMessage(int bytes) {
        bytesLeft = (long) SHARING_MAX * bytes;
    }

    /**
     * The schema, with each extension type as its storage type.
     *
     * @throws InvalidInputException if the bytes are no such message. Its text is a clause about whatever held them,
     *     such as "its schema is not an Arrow message"
     */
    public static org.apache.arrow.vector.types.pojo.Schema parse(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.length < PREFIX_BYTES
                || in.getInt() != MessageSerializer.IPC_CONTINUATION_TOKEN
                || Integer.toUnsignedLong(in.getInt()) > in.remaining()) {
            throw new InvalidInputException("its schema is not an Arrow message");
        }
        try {
            Message message = Message.getRootAsMessage(in.slice(PREFIX_BYTES, in.getInt(Integer.BYTES)));
            Schema schema = new Schema();
            if (message.headerType() != MessageHeader.Schema || message.header(schema) == null) {
                throw new InvalidInputException("its schema is another kind of Arrow message");
            }
            new SchemaMessage(bytes.length).walk(schema);
            return PlainTypes.withoutExtensions(org.apache.arrow.vector.types.pojo.Schema.convertSchema(schema));
        } catch (InvalidInputException e) {
            throw e;
        } catch (RuntimeException e) {
            // Arrow has no exception of its own for an offset out of bounds, an unknown code or an absent part.
            throw new InvalidInputException("its schema is not an Arrow schema", e);
        }
    }

    private void walk(Schema schema) {
        metadata(schema.customMetadataLength(), schema::customMetadata);
        fields(schema.fieldsLength(), schema::fields, 0);
    }

    private void fields(int count, IntFunction<Field> fields, int depth) {
        if (depth > DEPTH_MAX) {
            throw new InvalidInputException("its schema is nested more than " + DEPTH_MAX + " deep");
        }
        spend(count, TABLE_BYTES);
        for (int i = 0; i < count; i++) {
            Field field = fields.apply(i);
            text(field.nameAsByteBuffer());
            if (field.typeType() == Type.Timestamp) {
                text(((Timestamp) field.type(new Timestamp())).timezoneAsByteBuffer());
            } else if (field.typeType() == Type.Union) {
                spend(((Union) field.type(new Union())).typeIdsLength(), Integer.BYTES);
            }
            metadata(field.customMetadataLength(), field::customMetadata);
            fields(field.childrenLength(), field::children, depth + 1);
        }
    }

    private void metadata(int count, IntFunction<KeyValue> pairs) {
        spend(count, TABLE_BYTES);
        for (int i = 0; i < count; i++) {
            text(pairs.apply(i).keyAsByteBuffer());
            text(pairs.apply(i).valueAsByteBuffer());
        }
    }

    private void text(@Nullable ByteBuffer text) {
        spend(text == null ? 0 : text.remaining(), 1);
    }

    private void spend(int count, int bytesEach) {
        bytesLeft -= Integer.toUnsignedLong(count) * bytesEach;
        if (bytesLeft < 0) {
            throw new InvalidInputException("its schema describes more than it holds");
        }
    }
}
