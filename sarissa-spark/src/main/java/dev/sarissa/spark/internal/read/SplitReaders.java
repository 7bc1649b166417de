package dev.sarissa.spark.internal.read;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.scan.SliceTask;
import dev.sarissa.spark.internal.session.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Reads splits on executors. */
record SplitReaders(Settings settings, SliceTask.@Nullable Shared shared, Projection projection)
        implements PartitionReaderFactory {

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
        ArrowReader rows = SliceTask.read(settings.taskSession(), ((Split) partition).tasks(requireNonNull(shared)));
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
