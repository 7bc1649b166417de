package dev.sarissa.internal.metadata.model;

import java.io.Serializable;
import java.util.List;

/**
 * A file that a fragment was born with. Its rows are the fragment's rows.
 *
 * @param fieldIds the column at each position of the file, or {@link #UNUSED}
 */
public record BirthFile(WrittenFile content, List<Integer> fieldIds) implements Serializable {
    /** Marks a position that does not hold a column for the whole fragment. */
    public static final int UNUSED = -1;

    public DataFile file() {
        return content.file();
    }
}
