package dev.sarissa.internal.filter;

import dev.sarissa.internal.storage.object.Bounds;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A set of byte strings, as the ascending edges at which it starts and stops. A string is a member if an odd number of
 * edges are at or below it. One form thus serves comparisons, lists and prefixes.
 */
final class KeySet implements Serializable {
    private static final long serialVersionUID = 1;

    private final byte[][] edges;
    private final long[] prefixes;
    private final int decidingBytes;

    KeySet(List<byte[]> edges) {
        this.edges = edges.toArray(byte[][]::new);
        decidingBytes = edges.stream().mapToInt(edge -> edge.length).max().orElse(0);
        prefixes = edges.stream()
                .mapToLong(
                        edge -> ByteBuffer.wrap(Arrays.copyOf(edge, Long.BYTES)).getLong() + Long.MIN_VALUE)
                .toArray();
    }

    /**
     * The number of edges at or below a string, given its first 8 bytes, big-endian and padded with zeros. It is negative
     * if an edge starts alike, so that the rest of the string decides.
     */
    int edgesUpToPrefix(long prefix) {
        return -Arrays.binarySearch(prefixes, prefix + Long.MIN_VALUE) - 1;
    }

    /** The lowest string that is above {@code key}. */
    static byte[] successor(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** How much of a string decides whether it is a member. */
    int decidingBytes() {
        return decidingBytes;
    }

    boolean contains(byte[] key, int length) {
        return (edgesUpTo(key, length) & 1) == 1;
    }

    /** Whether the bounds admit a value, other than NaN, that is a member or, if not {@code member}, that is none. */
    boolean mayHave(boolean member, Bounds bounds) {
        if (!bounds.mayHaveValue()) {
            return false;
        }
        int passed = edgesUpTo(bounds.min(), bounds.min().length);
        if (((passed & 1) == 1) == member) {
            return true;
        }
        byte[] max = bounds.max();
        return passed < edges.length && (max == null || Arrays.compareUnsigned(edges[passed], max) <= 0);
    }

    /** The hashes of the members, if they are few. */
    long @Nullable [] hashes() {
        if (edges.length % 2 != 0 || edges.length / 2 > ColumnProbe.HASHES_MAX) {
            return null;
        }
        long[] hashes = new long[edges.length / 2];
        for (int i = 0; i < hashes.length; i++) {
            byte[] member = edges[2 * i];
            if (!Arrays.equals(successor(member), edges[2 * i + 1])) {
                return null;
            }
            hashes[i] = XxHash64.of(member, member.length);
        }
        return hashes;
    }

    private int edgesUpTo(byte[] key, int length) {
        int low = 0;
        int high = edges.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (Arrays.compareUnsigned(edges[middle], 0, edges[middle].length, key, 0, length) <= 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
