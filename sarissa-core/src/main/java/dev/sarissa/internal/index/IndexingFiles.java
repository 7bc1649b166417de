package dev.sarissa.internal.index;

import dev.sarissa.IndexType;
import dev.sarissa.internal.data.DataFileWriter;
import dev.sarissa.internal.data.DataFiles;
import dev.sarissa.internal.data.WidthCollector;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.model.IndexFile;
import dev.sarissa.internal.model.WrittenFile;
import dev.sarissa.internal.object.MetadataStore;
import dev.sarissa.internal.object.ObjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** A table's data files, which get the declared indexes, and a note of wide rows, as they are written. */
public record IndexingFiles(DataFiles files, MetadataStore objects) implements DataFiles {
    @Override
    public BufferAllocator allocator() {
        return files.allocator();
    }

    @Override
    public DataFileWriter create(ObjectId id, List<Field> fields) {
        return files.create(id, fields);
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
        return new Writer(files.createFor(id, columns), indexes, new WidthCollector(columns.size()));
    }

    @Override
    public ArrowReader read(DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, int batchRows) {
        return files.read(file, positions, as, rows, batchRows);
    }

    @Override
    public boolean seeksCheaply(DataFile file, List<Integer> positions, List<Field> as) {
        return files.seeksCheaply(file, positions, as);
    }

    @Override
    public Optional<ArrowReader> readJoined(
            List<DataFile> sources, List<Integer> positions, List<Field> as, int batchRows, Executor executor) {
        return files.readJoined(sources, positions, as, batchRows, executor);
    }

    @Override
    public void verify(DataFile file) {
        files.verify(file);
    }

    @Override
    public void discard(DataFile file) {
        files.discard(file);
    }

    @Override
    public void discardWithIndexes(WrittenFile written) {
        files.discard(written.file());
        int parts = IndexFile.parts(written.file().rows());
        written.indexes().forEach(index -> Indexes.discard(objects, index, parts));
    }

    private static final class Writer implements DataFileWriter {
        private final DataFileWriter file;
        private final List<IndexWriter> indexes;
        private final WidthCollector widths;
        private boolean finished;

        Writer(DataFileWriter file, List<IndexWriter> indexes, WidthCollector widths) {
            this.file = file;
            this.widths = widths;
            this.indexes = indexes;
        }

        @Override
        public void write(VectorSchemaRoot batch) {
            file.write(batch);
            widths.add(batch);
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
            return new WrittenFile(written.file(), written.bounds(), built, widths.rowBytes());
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
