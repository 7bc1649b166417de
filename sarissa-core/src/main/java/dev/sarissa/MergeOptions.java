package dev.sarissa;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Immutable settings of a {@linkplain Table#merge merge}.
 *
 * @param keys see {@link #on}
 * @param whenMatched see {@link #withWhenMatched}
 * @param ifAbsent what {@link #withWhenNotMatched} was given, or null for the default
 * @param addColumns see {@link #withAddColumns}
 * @param memoryBytes see {@link #withMemoryBytes}
 * @param writeOptions see {@link #withWriteOptions}
 */
public record MergeOptions(
        List<String> keys,
        WhenMatched whenMatched,
        @Nullable WhenNotMatched ifAbsent,
        boolean addColumns,
        long memoryBytes,
        WriteOptions writeOptions)
        implements Serializable {
    /** What happens to a row of the table whose key is among the given rows. */
    public enum WhenMatched {
        /** It gets the given values. */
        UPDATE,
        /** It is deleted. */
        DELETE,
        /** It stays as it is. */
        IGNORE
    }

    /** What happens to a given row whose key the table lacks. */
    public enum WhenNotMatched {
        /** It is appended. */
        INSERT,
        /** It is left out. */
        IGNORE
    }

    /** Refuses settings that no merge can have. */
    public MergeOptions {
        if (keys.isEmpty()) {
            throw new InvalidInputException("A merge needs at least one key column.");
        }
        Require.positive("memory_bytes", memoryBytes);
        keys = List.copyOf(keys);
    }

    /** An upsert by these columns. */
    public static MergeOptions on(String... keys) {
        return on(List.of(keys));
    }

    /** An upsert by these columns. {@link Scan#ROW_ID} may be the key of a merge that inserts nothing. */
    public static MergeOptions on(List<String> keys) {
        return new MergeOptions(keys, WhenMatched.UPDATE, null, false, 512 << 20, WriteOptions.defaults());
    }

    /** The default is to update. */
    public MergeOptions withWhenMatched(WhenMatched action) {
        return new MergeOptions(keys, action, ifAbsent, addColumns, memoryBytes, writeOptions);
    }

    /** The default is to insert, unless the merge deletes, adds columns or joins by row id. */
    public MergeOptions withWhenNotMatched(WhenNotMatched action) {
        return new MergeOptions(keys, whenMatched, action, addColumns, memoryBytes, writeOptions);
    }

    /** Adds the given columns that the table lacks, where they would otherwise be refused. */
    public MergeOptions withAddColumns(boolean add) {
        return new MergeOptions(keys, whenMatched, ifAbsent, add, memoryBytes, writeOptions);
    }

    /** How much of the given rows is held in memory: 512 MiB by default, and never over a quarter of the JVM's heap size. The rest waits in temporary files. */
    public MergeOptions withMemoryBytes(long bytes) {
        return new MergeOptions(keys, whenMatched, ifAbsent, addColumns, bytes, writeOptions);
    }

    /** How inserted rows are cut into fragments. */
    public MergeOptions withWriteOptions(WriteOptions options) {
        return new MergeOptions(keys, whenMatched, ifAbsent, addColumns, memoryBytes, options);
    }

    /** See {@link #withWhenNotMatched}. */
    public WhenNotMatched whenNotMatched() {
        if (ifAbsent != null) {
            return ifAbsent;
        }
        return whenMatched == WhenMatched.DELETE || addColumns || keys.contains(Scan.ROW_ID)
                ? WhenNotMatched.IGNORE
                : WhenNotMatched.INSERT;
    }

    /** Whether it updates or inserts. If not, it ignores every given column but the keys. */
    public boolean usesValues() {
        return whenMatched == WhenMatched.UPDATE || whenNotMatched() == WhenNotMatched.INSERT;
    }
}
