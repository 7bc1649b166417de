package dev.sarissa;

/**
 * The size of one fragment.
 *
 * @param id its id, which is never reused
 * @param physicalRows its rows, deleted ones included
 * @param deletedRows those that are deleted
 * @param bytes the size of the files that it was born with
 */
public record FragmentInfo(long id, long physicalRows, long deletedRows, long bytes) {}
