package dev.sarissa.internal.change;

import dev.sarissa.ConflictException;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.Patch;
import dev.sarissa.internal.table.Basis;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * The conflict rule for deletes and updates. It forwards rows through the compactions since they were read, and at
 * every hop refuses a cell that was read or is written, and that has a later stamp.
 */
final class RowFollower {
    private final Draft draft;
    private final Operation operation;
    private final Basis basis;
    private final List<Column> changedColumns = new ArrayList<>();

    RowFollower(Draft draft, Operation operation, Basis basis, Collection<Column> columns) {
        this.draft = draft;
        this.operation = operation;
        this.basis = basis;
        for (Column column : columns) {
            if (column.id() <= Column.ROW_ID.id()) {
                continue;
            }
            if (draft.schema().find(column.id()) == null) {
                throw new ConflictException(
                        "The %s uses the column '%s', which was dropped after version %d. Run it again without the column."
                                .formatted(operation.label(), column.name(), basis.version()));
            }
            if (draft.columnVersion(column.id()) > basis.columnVersion(column.id())) {
                changedColumns.add(column);
            }
        }
    }

    /** Where the rows are now, less those that have been deleted. */
    List<Placement> follow(Placement read) {
        return read.follow(draft, this::checkUnchanged);
    }

    private void checkUnchanged(Placement placement) {
        for (Column column : changedColumns) {
            for (Patch patch : draft.patches(column.id(), placement.fragmentId())) {
                if (patch.changedCellsAfter(basis.columnVersion(column.id()))
                        && RoaringBitmap.intersects(
                                placement.rows(), draft.storage().load(patch.rows()))) {
                    throw new ConflictException(
                            "The %s read version %d, and %s has since written '%s' in the same rows of fragment %d. Nothing was changed; run it again on the latest version."
                                    .formatted(
                                            operation.label(),
                                            basis.version(),
                                            Patches.author(draft, patch),
                                            column.name(),
                                            placement.fragmentId()));
                }
            }
        }
    }
}
