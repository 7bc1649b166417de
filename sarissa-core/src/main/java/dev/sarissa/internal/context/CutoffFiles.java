package dev.sarissa.internal.context;

import dev.sarissa.ConflictException;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.commit.Expiry;
import dev.sarissa.internal.commit.RootLog;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.ForwardingFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * A table's data files, whose writers explain a failure that a cleanup has caused:
 *
 * <ol>
 *   <li>An append starts to write a file, which no version and no job names yet.
 *   <li>A cleanup with a short age deletes the unfinished file, since it began before the cutoff.
 *   <li>The store fails the next write, and says only that a temporary file or an upload has vanished.
 * </ol>
 *
 * <p>The append's commit would have been refused for that same cutoff, so the writer reports the commit's conflict.
 */
final class CutoffFiles extends ForwardingFiles {
    private final RootLog log;

    CutoffFiles(DataFiles files, RootLog log) {
        super(files);
        this.log = log;
    }

    @Override
    public DataFileWriter createFor(ObjectId id, List<Column> columns) {
        DataFileWriter file = super.createFor(id, columns);
        return id.owner() == ObjectId.NO_OWNER ? new ExplainingWriter(file, id.millis(), log) : file;
    }

    private record ExplainingWriter(DataFileWriter file, long startMillis, RootLog log) implements DataFileWriter {
        @Override
        public void write(VectorSchemaRoot batch) {
            try {
                file.write(batch);
            } catch (StorageException e) {
                throw explain(e);
            }
        }

        @Override
        public int rows() {
            return file.rows();
        }

        @Override
        public long bytesInMemory() {
            return file.bytesInMemory();
        }

        @Override
        public WrittenFile finish() {
            try {
                return file.finish();
            } catch (StorageException e) {
                throw explain(e);
            }
        }

        @Override
        public void close() {
            file.close();
        }

        private SarissaException explain(StorageException failure) {
            if (!Expiry.ofFilesFrom(startMillis).explains(failure, log)) {
                return failure;
            }
            ConflictException conflict = ReadVersions.beganBeforeCutoff("write");
            conflict.addSuppressed(failure);
            return conflict;
        }
    }
}
