package dev.sarissa.internal.computed;

import dev.sarissa.internal.metadata.model.Fragment;

/** Adds to the states that metadata gives what only values can tell: which cells are null, and which a filter leaves out. */
@FunctionalInterface
public interface Examiner {
    /** Tells nothing, so an unexamined cell counts as having a value, and an untested row as passing its filter. */
    Examiner NONE = (column, fragmentId, fragment, states) -> {};

    void examine(ColumnCells column, long fragmentId, Fragment fragment, CellStates states);
}
