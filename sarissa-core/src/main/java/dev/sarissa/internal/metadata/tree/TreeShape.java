package dev.sarissa.internal.metadata.tree;

import java.util.List;

/**
 * The sizes that a writer keeps a tree to. Readers need none of them.
 *
 * @param topBytes the capacity of the top node's buffer, which every change rewrites
 * @param summarized the field ids whose bounds each subtree's summary carries
 */
public record TreeShape(int maxNodeBytes, int maxChildren, int topBytes, List<Integer> summarized) {
    public TreeShape {
        topBytes = Math.min(topBytes, maxNodeBytes);
    }

    /**
     * Buffers grow by one ratio from the top to the leaves. A flush rewrites a node to move a part of the buffer above
     * it, so equal ratios spread that cost evenly over the levels, which makes their sum least.
     */
    int bufferBytes(int depth, int level) {
        return (int) (topBytes * StrictMath.pow((double) maxNodeBytes / topBytes, (double) depth / (depth + level)));
    }

    /** The most that a node may hold: bytes for a leaf, and children otherwise. */
    int maxFill(int level) {
        return level == 0 ? maxNodeBytes : maxChildren;
    }

    int minFill(int level) {
        return Math.max(2, maxFill(level) / 4);
    }
}
