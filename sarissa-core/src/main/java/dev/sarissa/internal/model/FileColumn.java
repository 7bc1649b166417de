package dev.sarissa.internal.model;

import dev.sarissa.internal.object.Bounds;
import java.io.Serializable;

/**
 * One top-level column of a data file.
 *
 * @param position its index among the file's columns; names inside the file carry no meaning
 */
public record FileColumn(DataFile file, int position, Bounds bounds) implements Serializable {}
