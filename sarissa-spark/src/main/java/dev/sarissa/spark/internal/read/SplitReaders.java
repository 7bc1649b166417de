package dev.sarissa.spark.internal.read;

import dev.sarissa.Session;
import dev.sarissa.spark.internal.session.Settings;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads splits on executors. */
record SplitReaders(Settings settings, Opener opener, Projection projection) implements PartitionReaderFactory {
    /** Starts to read a partition's rows. */
    interface Opener extends Serializable {
        ArrowReader open(Session session, InputPartition partition);
    }

    @Override
    public boolean supportColumnarReads(InputPartition partition) {
        return true;
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
        throw new UnsupportedOperationException("Sarissa reads columns, not rows");
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
        ArrowReader rows = opener.open(settings.taskSession(), partition);
        return new PartitionReader<>() {
            @Override
            public boolean next() throws IOException {
                return rows.loadNextBatch();
            }

            @Override
            public ColumnarBatch get() {
                try {
                    return projection.show(rows.getVectorSchemaRoot());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }

            @Override
            public void close() throws IOException {
                rows.close();
            }
        };
    }
}
