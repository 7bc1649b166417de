package dev.sarissa.internal.file.index;

import dev.sarissa.IndexType;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import org.apache.arrow.vector.FieldVector;

/** Gathers the parts of one index, a zone at a time. */
interface PartBuilder {

    static PartBuilder of(IndexType type) {
        return switch (type) {
            case ZONE_MAP -> new ZoneMap.Builder();
            case BLOOM -> new BloomBuilder();
        };
    }

    /** Adds a batch's rows from {@code start} up to {@code end} to the open zone. */
    void add(FieldVector vector, int start, int end);

    /** Closes the open zone, which has this many rows. */
    void endZone(int rows);

    /** Writes the closed zones as a part, and forgets them. */
    void writePart(MetadataStore objects, ObjectId id);
}
