package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.tree.TreeShape;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a table is created with.
 *
 * @param summaryFields the columns whose bounds the fragment tree keeps for subtrees
 * @param properties settings by name, such as the Lance file version
 */
public record Config(
        int maxNodeBytes,
        int maxChildren,
        List<Integer> clusterFields,
        List<Integer> summaryFields,
        Map<String, String> properties) {
    /** The root holds several top nodes and every commit rewrites it, so they are small. */
    private static final int FRAGMENTS_TOP_BYTES = 2048;

    private static final int MINOR_TOP_BYTES = 1024;
    private static final int MINOR_NODE_BYTES = 16 << 10;
    private static final int MANIFEST_TOP_BYTES = 4096;

    static Config read(Decoder in) {
        int maxNodeBytes = in.count();
        int maxChildren = in.count();
        if (maxNodeBytes < 256 || maxChildren < 4) {
            throw new MalformedException("its node limits are too small");
        }
        List<Integer> clusterFields = in.list(in::count);
        List<Integer> summaryFields = in.list(in::count);
        Map<String, String> properties = new TreeMap<>();
        in.list(() -> Map.entry(in.text(), in.text()))
                .forEach(entry -> properties.put(entry.getKey(), entry.getValue()));
        CoordinatorConfig.in(properties); // Refuses a malformed one.
        return new Config(maxNodeBytes, maxChildren, clusterFields, summaryFields, properties);
    }

    /** The table's coordinator, or null if the store orders its commits. */
    public @Nullable CoordinatorConfig coordinator() {
        return CoordinatorConfig.in(properties);
    }

    public Config withCoordinator(@Nullable CoordinatorConfig coordinator) {
        return new Config(
                maxNodeBytes,
                maxChildren,
                clusterFields,
                summaryFields,
                CoordinatorConfig.set(properties, coordinator));
    }

    void write(Encoder out) {
        out.number(maxNodeBytes).number(maxChildren).numbers(clusterFields).numbers(summaryFields);
        out.list(
                new TreeMap<>(properties).entrySet(),
                entry -> out.text(entry.getKey()).text(entry.getValue()));
    }

    public TreeShape fragmentShape() {
        List<Integer> summarized = new ArrayList<>(summaryFields);
        summarized.add(Births.HIGHEST_FIELD);
        return new TreeShape(maxNodeBytes, maxChildren, FRAGMENTS_TOP_BYTES, summarized);
    }

    public TreeShape manifestShape(int fieldId) {
        return new TreeShape(maxNodeBytes, maxChildren, MANIFEST_TOP_BYTES, List.of(fieldId));
    }

    /** The shape of the root's other trees: column pointers, forwarding entries, jobs, tags and keys. */
    public TreeShape minorShape() {
        return new TreeShape(Math.min(maxNodeBytes, MINOR_NODE_BYTES), maxChildren, MINOR_TOP_BYTES, List.of());
    }

    /** The shape of a column's marks, and of what a job has staged. */
    public TreeShape marksShape() {
        return new TreeShape(maxNodeBytes, maxChildren, MANIFEST_TOP_BYTES, List.of());
    }
}
