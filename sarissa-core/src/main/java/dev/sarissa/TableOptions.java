package dev.sarissa;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Immutable settings that a table is created with, and stores. */
public final class TableOptions implements Serializable {
    private static final long serialVersionUID = 1;

    private final int maxNodeBytes;
    private final int maxChildrenPerNode;
    private final List<String> clusterColumns;
    private final List<String> summaryColumns;
    private final @Nullable String coordinator;

    private TableOptions(
            int maxNodeBytes,
            int maxChildrenPerNode,
            List<String> clusterColumns,
            List<String> summaryColumns,
            @Nullable String coordinator) {
        this.maxNodeBytes = maxNodeBytes;
        this.maxChildrenPerNode = maxChildrenPerNode;
        this.clusterColumns = List.copyOf(clusterColumns);
        this.summaryColumns = List.copyOf(summaryColumns);
        this.coordinator = coordinator;
    }

    /** Nodes of 64 KiB with 16 children, and no cluster columns. */
    public static TableOptions defaults() {
        return new TableOptions(64 << 10, 16, List.of(), List.of(), null);
    }

    /** The size, before compression, at which a metadata leaf splits: 256 bytes to 64 MiB. */
    public TableOptions withMaxNodeBytes(int bytes) {
        Require.between("max_node_bytes", bytes, 256, 64 << 20);
        return new TableOptions(bytes, maxChildrenPerNode, clusterColumns, summaryColumns, coordinator);
    }

    /** The child count above which an inner metadata node splits: 4 to 4096. */
    public TableOptions withMaxChildrenPerNode(int children) {
        Require.between("max_children_per_node", children, 4, 4096);
        return new TableOptions(maxNodeBytes, children, clusterColumns, summaryColumns, coordinator);
    }

    /** Columns of which every fragment holds a single value. They can be renamed, but not written or dropped. */
    public TableOptions withClusterColumns(List<String> columns) {
        return new TableOptions(maxNodeBytes, maxChildrenPerNode, columns, summaryColumns, coordinator);
    }

    /**
     * Up to 16 columns whose bounds are kept for whole subtrees, so that a filter on them skips metadata as well as
     * data. By default these are the cluster columns and the first four comparable ones.
     */
    public TableOptions withSummaryColumns(List<String> columns) {
        Require.between("The number of summary columns", columns.size(), 0, 16);
        return new TableOptions(maxNodeBytes, maxChildrenPerNode, clusterColumns, columns, coordinator);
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
        return Optional.ofNullable(coordinator);
    }

    /** See {@link #withMaxNodeBytes}. */
    public int maxNodeBytes() {
        return maxNodeBytes;
    }

    /** See {@link #withMaxChildrenPerNode}. */
    public int maxChildrenPerNode() {
        return maxChildrenPerNode;
    }

    /** See {@link #withClusterColumns}. */
    public List<String> clusterColumns() {
        return clusterColumns;
    }

    /** See {@link #withSummaryColumns}. */
    public List<String> summaryColumns() {
        return summaryColumns;
    }
}
