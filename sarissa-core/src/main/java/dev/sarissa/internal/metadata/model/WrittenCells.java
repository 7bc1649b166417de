package dev.sarissa.internal.metadata.model;

import java.io.Serializable;

/**
 * New values for some rows of one fragment, which are written but not yet part of the table.
 *
 * @param file has the values in the order of the rows, from {@code firstFileRow} on. Other fragments may share it
 */
public record WrittenCells(long fragmentId, RowSet rows, WrittenFile file, int firstFileRow) implements Serializable {}
