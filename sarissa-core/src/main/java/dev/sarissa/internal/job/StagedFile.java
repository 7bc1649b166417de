package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.metadata.model.WrittenFile;
import java.util.List;

/**
 * Output values for some rows of a fragment, in order.
 *
 * @param firstRow where they start in the file, which small fragments may share
 * @param unchanged by output, the file's rows that equal the cells as they were read. It is empty if none was compared
 */
public record StagedFile(RowSet rows, WrittenFile content, int firstRow, ReadStamps readStamps, List<RowSet> unchanged)
        implements Attempt {
    StagedFile(WrittenCells cells, ReadStamps readStamps) {
        this(cells.rows(), cells.file(), cells.firstFileRow(), readStamps, List.of());
    }

    long source() {
        return Patch.sourceOf(content.file());
    }
}
