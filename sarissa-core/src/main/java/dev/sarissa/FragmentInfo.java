package dev.sarissa;

/**
 * The size of one fragment.
 *
 * @param physicalRows its rows, deleted ones included
 * @param bytes the size of the files that it was born with
 */
public record FragmentInfo(long id, long physicalRows, long deletedRows, long bytes) {}
