package dev.sarissa.internal.file.index;

import dev.sarissa.IndexType;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * Writes a table's data files, each with the indexes that its columns declare.
 *
 * @param explain gives the error to throw when the store fails the file with some id
 */
public record NewFiles(
        DataFiles files, MetadataStore objects, BiFunction<ObjectId, StorageException, SarissaException> explain) {
    public BufferAllocator allocator() {
        return files.allocator();
    }

    /** Starts a file of a table's columns. */
    public DataFileWriter create(ObjectId id, List<Column> columns) {
        return new Writer(id, columns);
    }

    /** Tries to remove all that a writer made. */
    public void discard(WrittenFile written) {
        files.discard(written.file());
        int parts = IndexFile.parts(written.file().rows());
        written.indexes().forEach(index -> Indexes.discard(objects, index, parts));
    }

    private final class Writer implements DataFileWriter {
        private final ObjectId id;
        private final DataFileWriter file;
        private final List<IndexWriter> indexes = new ArrayList<>();
        private boolean finished;

        Writer(ObjectId id, List<Column> columns) {
            this.id = id;
            for (int position = 0; position < columns.size(); position++) {
                for (IndexType type : columns.get(position).indexes()) {
                    indexes.add(new IndexWriter(objects, id, position, type, 0));
                }
            }
            file = files.create(id, columns.stream().map(Column::field).toList());
        }

        @Override
        public void write(VectorSchemaRoot batch) {
            try {
                file.write(batch);
                indexes.forEach(index -> index.add(batch.getVector(index.position()), batch.getRowCount()));
            } catch (StorageException e) {
                throw explain.apply(id, e);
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
                List<IndexFile> built = indexes.stream()
                        .filter(IndexWriter::isWorthwhile)
                        .map(IndexWriter::finish)
                        .toList();
                WrittenFile written = file.finish();
                finished = true;
                return new WrittenFile(written.file(), written.bounds(), built);
            } catch (StorageException e) {
                throw explain.apply(id, e);
            }
        }

        @Override
        public void close() {
            file.close();
            if (!finished) {
                indexes.forEach(IndexWriter::discard);
            }
        }
    }
}
