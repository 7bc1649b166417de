package dev.sarissa.internal.write;

import dev.sarissa.RowEditor;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenCells;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * What one worker made of an edit.
 *
 * @param version the version that its addresses belong to
 * @param assigned by field id
 */
public record EditShare(
        TableAddress table,
        long version,
        long startMillis,
        List<Rows> deleted,
        List<Rows> updated,
        Map<Integer, List<WrittenCells>> assigned)
        implements RowEditor.Result {

    /** Some rows of a fragment. */
    record Rows(long fragmentId, RowSet rows) implements Serializable {}
}
