package dev.sarissa;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Immutable settings that a table is created with, and stores.
 *
 * @param maxNodeBytes see {@link #withMaxNodeBytes}
 * @param maxChildrenPerNode see {@link #withMaxChildrenPerNode}
 * @param clusterColumns see {@link #withClusterColumns}
 * @param summaryColumns see {@link #withSummaryColumns}
 * @param coordinatorUrl see {@link #coordinator}
 */
public record TableOptions(
        int maxNodeBytes,
        int maxChildrenPerNode,
        List<String> clusterColumns,
        List<String> summaryColumns,
        @Nullable String coordinatorUrl)
        implements Serializable {
    /** Refuses numbers that are out of range. */
    public TableOptions {
        Require.between("max_node_bytes", maxNodeBytes, 256, 64 << 20);
        Require.between("max_children_per_node", maxChildrenPerNode, 4, 4096);
        Require.between("The number of summary columns", summaryColumns.size(), 0, 16);
        clusterColumns = List.copyOf(clusterColumns);
        summaryColumns = List.copyOf(summaryColumns);
    }

    /** Nodes of 64 KiB with 16 children, and no cluster columns. */
    public static TableOptions defaults() {
        return new TableOptions(64 << 10, 16, List.of(), List.of(), null);
    }

    /** The size, before compression, at which a metadata leaf splits: 256 bytes to 64 MiB. */
    public TableOptions withMaxNodeBytes(int bytes) {
        return new TableOptions(bytes, maxChildrenPerNode, clusterColumns, summaryColumns, coordinatorUrl);
    }

    /** The child count above which an inner metadata node splits: 4 to 4096. */
    public TableOptions withMaxChildrenPerNode(int children) {
        return new TableOptions(maxNodeBytes, children, clusterColumns, summaryColumns, coordinatorUrl);
    }

    /** Columns of which every fragment holds a single value. They can be renamed, but not written or dropped. */
    public TableOptions withClusterColumns(List<String> columns) {
        return new TableOptions(maxNodeBytes, maxChildrenPerNode, columns, summaryColumns, coordinatorUrl);
    }

    /**
     * Up to 16 columns whose bounds are kept for whole subtrees, so that a filter on them skips metadata as well as
     * data. By default these are the cluster columns and the first four comparable ones.
     */
    public TableOptions withSummaryColumns(List<String> columns) {
        return new TableOptions(maxNodeBytes, maxChildrenPerNode, clusterColumns, columns, coordinatorUrl);
    }

    /**
     * Orders commits through a {@code postgresql://host:port/database} URL, or insists on {@code "storage"}. By default
     * the store does it if it can, and otherwise the coordinator in the session's {@code coordinator} property.
     */
    public TableOptions withCoordinator(String url) {
        return new TableOptions(maxNodeBytes, maxChildrenPerNode, clusterColumns, summaryColumns, url);
    }

    /** See {@link #withCoordinator}. */
    public Optional<String> coordinator() {
        return Optional.ofNullable(coordinatorUrl);
    }
}
