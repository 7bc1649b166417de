package dev.sarissa;

import java.io.Serializable;

/**
 * The result of a change.
 *
 * @param version the version that holds the change; the latest one if there was nothing to change
 * @param rows the rows added, deleted, updated, published or rewritten
 * @param staleCells for an update, the cells of computed columns that read what it wrote, and that it has made stale
 * @param repeated whether an earlier call with the same {@linkplain Table#withKey key} made the change, and this one made none
 */
public record Commit(long version, long rows, long staleCells, boolean repeated) implements Serializable {
    /** The result of a change that counts no stale cells, and is no repeat. */
    public Commit(long version, long rows) {
        this(version, rows, 0, false);
    }
}
