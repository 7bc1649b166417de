package dev.sarissa.internal.history;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.computed.ColumnCells;
import dev.sarissa.internal.computed.RestoredStates;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column that a restore takes back.
 *
 * @param earlier as the restored version has it. Its id names the column until the commit
 * @param isDropped whether the table has lost it since
 * @param states null if it was not computed then
 */
record RestoredColumn(
        Column earlier, boolean isDropped, @Nullable RestoredStates states) {
    /** Finds a column by its name now, or else by its name then. */
    static RestoredColumn named(String name, RootContent then, RootContent now) {
        Column current = now.schema().find(name);
        if (current == null && then.schema().find(name) == null) {
            now.schema().require(name);
        }
        Column earlier =
                current == null ? then.schema().find(name) : then.schema().find(current.id());
        if (earlier == null) {
            throw new InvalidInputException(
                    then.schema().find(name) == null
                            ? "Version %d has no column '%s'. To take back the whole column, drop it."
                                    .formatted(then.root().version(), name)
                            : "The column '%s' of version %d is another than the one that has that name now. Rename or drop that first."
                                    .formatted(name, then.root().version()));
        }
        boolean isDropped = now.schema().find(earlier.id()) == null;
        ColumnCells cells = ColumnCells.of(then, earlier.id());
        return new RestoredColumn(
                earlier,
                isDropped,
                cells == null ? null : new RestoredStates(cells, now, isDropped ? -1 : earlier.id()));
    }

    int id() {
        return earlier.id();
    }

    /** The columns whose writes since bear on its states. */
    Stream<Integer> sources() {
        return states == null
                ? Stream.empty()
                : Stream.concat(states.inputs().stream(), states.filterColumns().stream());
    }
}
