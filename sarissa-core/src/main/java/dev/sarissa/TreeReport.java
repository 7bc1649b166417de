package dev.sarissa;

import java.util.List;

/**
 * The shape of a metadata tree, for diagnosis. It says nothing about the rows.
 *
 * @param entries the entries that it maps
 * @param levels its levels from the top down; the last holds the leaves
 */
public record TreeReport(long entries, List<Level> levels) {
    /** The number of levels. */
    public int height() {
        return levels.size();
    }

    /** The size of all nodes as stored. */
    public long bytes() {
        return levels.stream().mapToLong(Level::bytes).sum();
    }

    /** How many levels down the deepest buffered message has been flushed; 0 if there is none below the top. */
    public int flushDepth() {
        int depth = Math.max(0, levels.size() - 1);
        while (depth > 0 && levels.get(depth).bufferedMessages() == 0) {
            depth--;
        }
        return depth;
    }

    /**
     * The nodes at one depth, with their sizes as stored.
     *
     * @param nodes their number
     * @param bytes their total size
     * @param minNodeBytes the size of the smallest
     * @param maxNodeBytes the size of the largest
     * @param bufferedMessages the changes that wait in them to be flushed further down
     */
    public record Level(long nodes, long bytes, long minNodeBytes, long maxNodeBytes, long bufferedMessages) {}
}
