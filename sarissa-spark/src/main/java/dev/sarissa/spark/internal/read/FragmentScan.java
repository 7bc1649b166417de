package dev.sarissa.spark.internal.read;

import dev.sarissa.FragmentCursor;
import dev.sarissa.Snapshot;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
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
        Encoder out = new Encoder();
        for (FragmentCursor fragment = version.fragmentCursor(); fragment.next(); ) {
            if (out.length() >= PARTITION_BYTES) {
                partitions.add(new Sizes(out.toByteArray()));
                out = new Encoder();
            }
            out.number(fragment.id())
                    .number(fragment.physicalRows())
                    .number(fragment.deletedRows())
                    .number(fragment.bytes());
        }
        partitions.add(new Sizes(out.toByteArray()));
        return partitions.toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return partition -> new Reader(new Decoder(((Sizes) partition).numbers()));
    }

    @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
    private record Sizes(byte[] numbers) implements InputPartition {}

    private static final class Reader implements PartitionReader<InternalRow> {
        private final Decoder in;
        private final Object[] row = new Object[SCHEMA.size()];

        Reader(Decoder in) {
            this.in = in;
        }

        @Override
        public boolean next() {
            boolean more = in.remaining() > 0;
            if (more) {
                Arrays.setAll(row, i -> in.number());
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
