package dev.sarissa.internal.write.sink;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Layouts;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * The value of the cluster columns in one row at a time.
 *
 * <p>Its digest is the first 16 bytes of a SHA-256, in lower-case hexadecimal. For each cluster column in order, the
 * hash takes the field id and the value's length (-1 for null), both as 32-bit big-endian integers, and then the value's
 * bytes as Arrow lays them out, with a boolean as one byte, 0 or 1.
 */
final class ClusterValue {
    private static final int DIGEST_BYTES = 16;
    private static final int NULL_LENGTH = -1;
    private static final int REMEMBERED_MAX = 1 << 14;
    private static final int REMEMBERED_BYTES_MAX = 256;

    private final List<Integer> fieldIds;
    private final int[] positions;
    private final MessageDigest sha256;
    private final Map<ByteBuffer, String> remembered = new HashMap<>();
    private ByteBuffer encoded = ByteBuffer.allocate(REMEMBERED_BYTES_MAX);

    ClusterValue(List<Column> columns, List<Integer> fieldIds) {
        for (Column column : columns) {
            if (fieldIds.contains(column.id()) && !ColumnTypes.isComparable(column.field())) {
                throw new InvalidInputException("Cannot cluster by column '%s' of type %s. Choose a scalar column."
                        .formatted(column.name(), ColumnTypes.describe(column.field())));
            }
        }
        List<Integer> present = columns.stream().map(Column::id).toList();
        this.fieldIds = fieldIds;
        this.positions = fieldIds.stream().mapToInt(present::indexOf).toArray();
        try {
            this.sha256 = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    String digest(VectorSchemaRoot batch, int row) {
        encoded.clear();
        for (int i = 0; i < positions.length; i++) {
            if (positions[i] < 0 || batch.getVector(positions[i]).isNull(row)) {
                start(fieldIds.get(i), NULL_LENGTH);
            } else {
                append(fieldIds.get(i), batch.getVector(positions[i]), row);
            }
        }
        encoded.flip();
        String known = remembered.get(encoded);
        if (known != null) {
            return known;
        }
        byte[] bytes = new byte[encoded.remaining()];
        encoded.get(bytes);
        String digest = HexFormat.of().formatHex(sha256.digest(bytes), 0, DIGEST_BYTES);
        if (bytes.length <= REMEMBERED_BYTES_MAX && remembered.size() < REMEMBERED_MAX) {
            remembered.put(ByteBuffer.wrap(bytes), digest);
        }
        return digest;
    }

    private void append(int fieldId, FieldVector vector, int row) {
        if (vector instanceof BitVector bits) {
            start(fieldId, 1);
            encoded.put((byte) bits.get(row));
            return;
        }
        long from = Layouts.start(vector, row);
        int length = Math.toIntExact(Layouts.length(vector, row));
        start(fieldId, length);
        vector.getDataBuffer().getBytes(from, encoded.slice().limit(length));
        encoded.position(encoded.position() + length);
    }

    private void start(int fieldId, int length) {
        int needed = 2 * Integer.BYTES + Math.max(length, 0);
        if (encoded.remaining() < needed) {
            encoded = ByteBuffer.allocate(Math.addExact(encoded.capacity(), needed))
                    .put(encoded.flip());
        }
        encoded.putInt(fieldId).putInt(length);
    }
}
