package dev.sarissa.types;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.sarissa.InvalidInputException;
import dev.sarissa.fuzz.Fuzz;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Struct_;
import org.apache.arrow.flatbuf.Type;
import org.junit.jupiter.api.Test;

class SchemaMessageTest {
    /** Structs within structs, in which all the children of one are the same bytes. */
    private static byte[] nested(int depth, int width) {
        FlatBufferBuilder out = new FlatBufferBuilder();
        int name = out.createString("s");
        Struct_.startStruct_(out);
        int type = Struct_.endStruct_(out);
        int[] fields = {};
        for (int level = 0; level < depth; level++) {
            int children = Field.createChildrenVector(out, fields);
            fields = new int[width];
            Arrays.fill(fields, Field.createField(out, name, true, Type.Struct_, type, 0, children, 0));
        }
        int schema = Schema.createSchema(out, (short) 0, Schema.createFieldsVector(out, fields), 0, 0);
        out.finish(Message.createMessage(out, MetadataVersion.V5, MessageHeader.Schema, schema, 0, 0));
        byte[] message = out.sizedByteArray();
        return ByteBuffer.allocate(message.length + Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(-1)
                .putInt(message.length)
                .put(message)
                .array();
    }

    private static void assertRefused(byte[] message, String reason) {
        assertThatThrownBy(() -> Fuzz.parse(message.length, () -> SchemaMessage.parse(message)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(reason);
    }

    @Test
    void refusesFieldsThatMultiplyOrNestTooDeep() {
        assertThat(SchemaMessage.parse(nested(40, 1)).getFields()).hasSize(1);

        assertRefused(nested(40, 2), "more than it holds");
        assertRefused(nested(20_000, 1), "deep");
    }

    @Test
    void takesNoMemoryForALengthThatIsOnlyClaimed() {
        byte[] sound = nested(1, 1);
        SchemaMessage.parse(sound);
        // The name was written first, so it is last: its length, one letter and padding.
        ByteBuffer.wrap(sound).order(ByteOrder.LITTLE_ENDIAN).putInt(sound.length - Long.BYTES, 1 << 28);

        assertRefused(sound, "not an Arrow schema");
    }
}
