package dev.sarissa.spark.internal.read;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import dev.sarissa.FragmentCursor;
import dev.sarissa.Snapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/** The sizes of a version's fragments, which the driver reads and packs into a few bytes each. */
public record FragmentScan(Snapshot version) implements Scan, Batch {
    private static final StructType SCHEMA =
            StructType.fromDDL("id BIGINT, physical_rows BIGINT, deleted_rows BIGINT, bytes BIGINT");
    private static final int PARTITION_BYTES = 512 << 10;
    private static final int ROW_BYTES_MAX = SCHEMA.size() * CodedOutputStream.computeUInt64SizeNoTag(-1);

    @Override
    public StructType readSchema() {
        return SCHEMA;
    }

    @Override
    public Batch toBatch() {
        return this;
    }

    @Override
    public InputPartition[] planInputPartitions() {
        List<InputPartition> partitions = new ArrayList<>();
        byte[] buffer = new byte[PARTITION_BYTES];
        FragmentCursor fragment = version.fragmentCursor();
        try {
            for (boolean more = fragment.next(); more; ) {
                CodedOutputStream out = CodedOutputStream.newInstance(buffer);
                for (; more && out.spaceLeft() >= ROW_BYTES_MAX; more = fragment.next()) {
                    out.writeUInt64NoTag(fragment.id());
                    out.writeUInt64NoTag(fragment.physicalRows());
                    out.writeUInt64NoTag(fragment.deletedRows());
                    out.writeUInt64NoTag(fragment.bytes());
                }
                partitions.add(new Sizes(Arrays.copyOf(buffer, out.getTotalBytesWritten())));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return partitions.toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return partition -> new Reader(CodedInputStream.newInstance(((Sizes) partition).numbers()));
    }

    @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
    private record Sizes(byte[] numbers) implements InputPartition {}

    private static final class Reader implements PartitionReader<InternalRow> {
        private final CodedInputStream in;
        private final Object[] row = new Object[SCHEMA.size()];

        Reader(CodedInputStream in) {
            this.in = in;
        }

        @Override
        public boolean next() throws IOException {
            boolean more = !in.isAtEnd();
            for (int i = 0; more && i < row.length; i++) {
                row[i] = in.readUInt64();
            }
            return more;
        }

        @Override
        public InternalRow get() {
            return new GenericInternalRow(row.clone());
        }

        @Override
        public void close() {}
    }
}
