package dev.sarissa;

import java.io.Serializable;

/**
 * The result of a change.
 *
 * @param version the version that holds the change; the latest one if there was nothing to change
 * @param rows the rows added, deleted, updated, published or rewritten
 */
public record Commit(long version, long rows) implements Serializable {}
