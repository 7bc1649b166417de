package dev.sarissa.spark.internal.write;

import dev.sarissa.spark.internal.session.Settings;
import java.util.List;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.jspecify.annotations.Nullable;

/** A write of new rows: one commit for a batch, or one for each epoch of a stream. */
public record RowsWrite(
        Settings settings,
        WriteTarget destination,
        LogicalWriteInfo info,
        WriteSettings options,
        Arrangement arrangement)
        implements Arrangement.Required {

    public RowsWrite(
            Settings settings,
            WriteTarget destination,
            List<String> clusterColumns,
            LogicalWriteInfo info,
            WriteSettings options) {
        this(settings, destination, info, options, Arrangement.ofNewRows(info.schema(), clusterColumns, options));
    }

    private RowWriters writers() {
        return RowWriters.of(settings, destination.writers().apply(options.fragments()), info.schema(), options);
    }

    @Override
    public BatchWrite toBatch() {
        return new BatchWrite() {
            /** Null once a commit has been tried, since one that failed may yet land. */
            private @Nullable RowWriters uncommitted;

            @Override
            public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo physical) {
                uncommitted = writers();
                return uncommitted;
            }

            @Override
            public void commit(WriterCommitMessage[] messages) {
                uncommitted = null;
                destination.batches().accept(Written.fragments(messages));
            }

            @Override
            public void abort(WriterCommitMessage[] messages) {
                if (uncommitted != null) {
                    uncommitted.writer().discard(settings.driverSession(), Written.fragments(messages));
                }
            }

            /** Attempts write files of their own, so Spark need not choose one before they finish. */
            @Override
            public boolean useCommitCoordinator() {
                return false;
            }
        };
    }

    @Override
    public StreamingWrite toStreaming() {
        return new StreamingWrite() {
            @Override
            public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo physical) {
                return writers();
            }

            /**
             * A query keeps its id in its checkpoint, so an epoch that is replayed has the same key. The table knows keys of this
             * form, and never forgets a query's last one.
             */
            @Override
            public void commit(long epochId, WriterCommitMessage[] messages) {
                destination.epochs().accept("spark:" + info.queryId() + ":" + epochId, Written.fragments(messages));
            }

            /** The files are left to cleanup. */
            @Override
            public void abort(long epochId, WriterCommitMessage[] messages) {}

            @Override
            public boolean useCommitCoordinator() {
                return false;
            }
        };
    }
}
