package dev.sarissa.internal.file.index;

import dev.sarissa.IndexType;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import org.apache.arrow.vector.FieldVector;

/** Writes one index of one column as the column's values pass. It holds at most one part. */
final class IndexWriter {
    private final MetadataStore objects;
    private final IndexFile index;
    private final PartBuilder builder;
    private int rows;
    private int partsStarted;

    /** An index has its data file's owner and is no older, so cleanup spares it whenever it spares a new data file. */
    IndexWriter(MetadataStore objects, ObjectId dataFile, int position, IndexType type, long notBeforeMillis) {
        this.objects = objects;
        long millis = Math.max(dataFile.millis(), notBeforeMillis);
        index = new IndexFile(position, type, ObjectId.next(objects.environment(), dataFile.owner(), millis));
        builder = PartBuilder.of(type);
    }

    int position() {
        return index.position();
    }

    /** Takes in the file's next rows. */
    void add(FieldVector vector, int count) {
        int start = 0;
        while (start < count) {
            int run = Math.min(count - start, IndexFile.ZONE_ROWS - rows % IndexFile.ZONE_ROWS);
            builder.add(vector, start, start + run);
            start += run;
            rows += run;
            if (rows % IndexFile.ZONE_ROWS == 0) {
                builder.endZone(IndexFile.ZONE_ROWS);
            }
            if (rows % IndexFile.PART_ROWS == 0) {
                builder.writePart(objects, index.partId(partsStarted++));
            }
        }
    }

    /** Whether the file so far is large enough to need the index. */
    boolean isWorthwhile() {
        return IndexFile.isWorthwhile(index.type(), rows);
    }

    /** The index, which is durable, however small the file. */
    IndexFile finish() {
        if (rows % IndexFile.ZONE_ROWS != 0) {
            builder.endZone(rows % IndexFile.ZONE_ROWS);
        }
        if (rows % IndexFile.PART_ROWS != 0) {
            builder.writePart(objects, index.partId(partsStarted++));
        }
        return index;
    }

    /** Tries to remove what it has written. */
    void discard() {
        Indexes.discard(objects, index, partsStarted);
    }
}
