package dev.sarissa;

import java.io.Serializable;

/**
 * The result of a change.
 *
 * @param version the version that holds the change; the latest one if there was nothing to change
 * @param rows the rows added, deleted, updated, published or rewritten
 * @param staleCells for an update, the cells of computed columns that read what it wrote, and that it has made stale
 */
public record Commit(long version, long rows, long staleCells) implements Serializable {
    /** The result of a change that counts no stale cells. */
    public Commit(long version, long rows) {
        this(version, rows, 0);
    }
}
