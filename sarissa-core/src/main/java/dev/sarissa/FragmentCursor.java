package dev.sarissa;

/** Steps through the sizes of a version's fragments in id order. It is for one thread, and needs no closing. */
public interface FragmentCursor {
    /** Moves to the next fragment, if there is one. A cursor starts before the first. */
    boolean next();

    /** The fragment's id. */
    long id();

    /** The fragment's rows, deleted ones included. */
    long physicalRows();

    /** Those of its rows that are deleted. */
    long deletedRows();

    /** The size of the files that the fragment was born with. */
    long bytes();
}
