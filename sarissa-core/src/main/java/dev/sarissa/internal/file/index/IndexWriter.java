package dev.sarissa.internal.file.index;

import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.storage.object.MetadataStore;
import java.util.Optional;
import org.apache.arrow.vector.FieldVector;

/** Writes one index of one column as the column's values pass. It holds at most one part. */
final class IndexWriter {
    private final MetadataStore objects;
    private final IndexFile index;
    private final PartBuilder builder;
    private int rows;
    private int partsStarted;

    IndexWriter(MetadataStore objects, IndexFile index) {
        this.objects = objects;
        this.index = index;
        builder = PartBuilder.of(index.type());
    }

    int position() {
        return index.position();
    }

    /** Takes in the file's next rows. */
    void add(FieldVector vector, int count) {
        if (count == 0) {
            return;
        }
        PartBuilder.Rows batch = builder.from(vector, count);
        int start = 0;
        while (start < count) {
            int run = Math.min(count - start, IndexFile.ZONE_ROWS - rows % IndexFile.ZONE_ROWS);
            batch.add(start, start + run);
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

    /** The index, which is durable, unless the file is too small to need one. */
    Optional<IndexFile> finish() {
        return IndexFile.isWorthwhile(index.type(), rows) ? Optional.of(complete()) : Optional.empty();
    }

    /** The index, which is durable, however small the file. */
    IndexFile complete() {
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
