package dev.sarissa.internal.context;

import dev.sarissa.ConflictException;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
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
 * A table's data files, whose writers explain a failure that a cleanup may have caused. Cleanup deletes the unfinished
 * file of a write that began before its cutoff, unless a job owns it. That write's commit would be refused, so its writer
 * reports the same conflict, and not that a temporary file or an upload has vanished.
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
            try {
                if (startMillis < log.latest().retention().cutoffMillis()) {
                    ConflictException conflict = ReadVersions.beganBeforeCutoff("write");
                    conflict.addSuppressed(failure);
                    return conflict;
                }
            } catch (SarissaException unreadable) {
                failure.addSuppressed(unreadable);
            }
            return failure;
        }
    }
}
