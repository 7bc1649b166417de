package dev.sarissa.internal.file.index;

import dev.sarissa.CorruptTableException;
import dev.sarissa.IndexType;
import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Operations on whole index files. */
public final class Indexes {
    private static final Logger LOG = LoggerFactory.getLogger(Indexes.class);

    private Indexes() {}

    /**
     * Writes an index of a column that is already in a file.
     *
     * @param values gives its argument each batch of the column, for all the file's rows in order
     * @param notBeforeMillis the index is dated no earlier than this
     */
    public static IndexFile build(
            MetadataStore objects,
            FileColumn column,
            IndexType type,
            long notBeforeMillis,
            Consumer<Consumer<VectorSchemaRoot>> values) {
        IndexWriter writer = new IndexWriter(objects, column.file().id(), column.position(), type, notBeforeMillis);
        values.accept(batch -> writer.add(batch.getVector(0), batch.getRowCount()));
        return writer.finish();
    }

    /** Names each object of an index, with a way to read and check all of it. */
    public static void forEachPart(
            MetadataStore objects, DataFile file, IndexFile index, BiConsumer<ObjectId, Runnable> action) {
        for (int part = 0; part < IndexFile.parts(file.rows()); part++) {
            ObjectId id = index.partId(part);
            BloomLayout layout = BloomLayout.of(file.rows(), part);
            action.accept(
                    id,
                    switch (index.type()) {
                        case ZONE_MAP -> () -> explained(() -> ZoneMap.load(objects, id, layout.zones()));
                        case BLOOM -> () -> explained(() -> new BloomFilters(objects, id, layout).readWhole());
                    });
        }
    }

    /** Reads from an index. No value is lost with a damaged one, so the error gives the way out. */
    static void explained(Runnable read) {
        try {
            read.run();
        } catch (CorruptTableException e) {
            throw new CorruptTableException(
                    e.getMessage() + " It holds only an index: dropping that and making it again repairs the table.",
                    e);
        }
    }

    static void discard(MetadataStore objects, IndexFile index, int parts) {
        if (parts == 0) {
            return;
        }
        try {
            objects.store()
                    .delete(IntStream.range(0, parts)
                            .mapToObj(part -> objects.path(index.partId(part)))
                            .toList());
        } catch (StorageException e) {
            LOG.debug("Left {} for cleanup", objects.path(index.id()), e);
        }
    }
}
