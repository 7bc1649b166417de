package dev.sarissa.internal.model;

import dev.sarissa.internal.object.Bounds;
import java.io.Serializable;
import java.util.List;

/**
 * A data file as its writer describes it.
 *
 * @param bounds one for each column of the file, by position
 */
public record WrittenFile(DataFile file, List<Bounds> bounds) implements Serializable {
    public FileColumn column(int position) {
        return new FileColumn(file, position, bounds.get(position));
    }
}
