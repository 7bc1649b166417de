package dev.sarissa.internal.file.index;

import dev.sarissa.IndexType;
import dev.sarissa.internal.file.DataFileWriter;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.ForwardingFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A table's data files, which get the declared indexes as they are written. */
public final class IndexingFiles extends ForwardingFiles {
    private final MetadataStore objects;

    public IndexingFiles(DataFiles files, MetadataStore objects) {
        super(files);
        this.objects = objects;
    }

    @Override
    public DataFileWriter createFor(ObjectId id, List<Column> columns) {
        List<IndexWriter> indexes = new ArrayList<>();
        for (int position = 0; position < columns.size(); position++) {
            for (IndexType type : IndexType.values()) {
                if (columns.get(position).indexes().contains(type)) {
                    indexes.add(Indexes.writer(objects, id, position, type, 0));
                }
            }
        }
        return new Writer(super.createFor(id, columns), indexes);
    }

    @Override
    public void discardWithIndexes(WrittenFile written) {
        discard(written.file());
        int parts = IndexFile.parts(written.file().rows());
        written.indexes().forEach(index -> Indexes.discard(objects, index, parts));
    }

    private static final class Writer implements DataFileWriter {
        private final DataFileWriter file;
        private final List<IndexWriter> indexes;
        private boolean finished;

        Writer(DataFileWriter file, List<IndexWriter> indexes) {
            this.file = file;
            this.indexes = indexes;
        }

        @Override
        public void write(VectorSchemaRoot batch) {
            file.write(batch);
            indexes.forEach(index -> index.add(batch.getVector(index.position()), batch.getRowCount()));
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
            List<IndexFile> built =
                    indexes.stream().flatMap(index -> index.finish().stream()).toList();
            WrittenFile written = file.finish();
            finished = true;
            return new WrittenFile(written.file(), written.bounds(), built);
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
