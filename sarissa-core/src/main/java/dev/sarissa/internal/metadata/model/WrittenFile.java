package dev.sarissa.internal.metadata.model;

import dev.sarissa.internal.storage.object.Bounds;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * A data file as its writer describes it.
 *
 * @param bounds one for each column of the file, by position
 * @param indexes those of all its columns
 */
public record WrittenFile(DataFile file, List<Bounds> bounds, List<IndexFile> indexes) implements Serializable {
    public WrittenFile(DataFile file, List<Bounds> bounds) {
        this(file, bounds, List.of());
    }

    public FileColumn column(int position) {
        List<IndexFile> own = indexes.isEmpty()
                ? indexes
                : indexes.stream().filter(index -> index.position() == position).toList();
        return new FileColumn(file, position, bounds.get(position), own);
    }

    public WrittenFile withFile(DataFile described) {
        return new WrittenFile(described, bounds, indexes);
    }

    /** The same file with the indexes that one of its columns has now. */
    public WrittenFile withIndexesOf(FileColumn column) {
        Stream<IndexFile> others = indexes.stream().filter(index -> index.position() != column.position());
        return new WrittenFile(
                file, bounds, Stream.concat(others, column.indexes().stream()).toList());
    }
}
