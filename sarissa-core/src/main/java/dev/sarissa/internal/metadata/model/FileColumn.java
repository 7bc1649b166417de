package dev.sarissa.internal.metadata.model;

import dev.sarissa.IndexType;
import dev.sarissa.internal.storage.object.Bounds;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One top-level column of a data file.
 *
 * @param position its index among the file's columns; names inside the file carry no meaning
 * @param indexes at most one of each type
 */
public record FileColumn(DataFile file, int position, Bounds bounds, List<IndexFile> indexes) implements Serializable {
    public @Nullable IndexFile index(IndexType type) {
        for (IndexFile index : indexes) {
            if (index.type() == type) {
                return index;
            }
        }
        return null;
    }

    /** Whether it should have an index of this type, and has none. An imported file has no bounds to do instead. */
    public boolean lacks(IndexType type) {
        return (IndexFile.isWorthwhile(type, file.rows()) || file.foreign() != null) && index(type) == null;
    }

    public FileColumn withFile(DataFile described) {
        return new FileColumn(described, position, bounds, indexes);
    }

    /** The same column with its index of this type replaced, or removed if {@code index} is null. */
    public FileColumn withIndex(IndexType type, @Nullable IndexFile index) {
        Stream<IndexFile> others = indexes.stream().filter(other -> other.type() != type);
        return new FileColumn(
                file,
                position,
                bounds,
                Stream.concat(others, Stream.ofNullable(index)).toList());
    }
}
