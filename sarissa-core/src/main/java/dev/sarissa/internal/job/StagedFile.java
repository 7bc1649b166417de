package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.metadata.model.WrittenFile;
import java.io.Serializable;

/**
 * Output values for some rows of a fragment, in order.
 *
 * @param firstRow where they start in the file, which small fragments may share
 */
public record StagedFile(RowSet rows, WrittenFile content, int firstRow, ReadStamps readStamps)
        implements Serializable {
    StagedFile(WrittenCells cells, ReadStamps readStamps) {
        this(cells.rows(), cells.file(), cells.firstFileRow(), readStamps);
    }

    long source() {
        return Patch.sourceOf(content.file());
    }
}
