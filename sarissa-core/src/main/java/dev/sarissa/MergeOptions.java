package dev.sarissa;

import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Immutable settings of a {@linkplain Table#merge merge}. */
public final class MergeOptions implements Serializable {
    private static final long serialVersionUID = 1;

    private final List<String> keys;
    private WhenMatched whenMatched = WhenMatched.UPDATE;
    private @Nullable WhenNotMatched whenNotMatched;
    private boolean addColumns;
    private long memoryBytes = 512 << 20;
    private WriteOptions writeOptions = WriteOptions.defaults();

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

    private MergeOptions(List<String> keys) {
        this.keys = keys;
    }

    /** An upsert by these columns. */
    public static MergeOptions on(String... keys) {
        return on(List.of(keys));
    }

    /** An upsert by these columns. {@link Scan#ROW_ID} may be the key of a merge that inserts nothing. */
    public static MergeOptions on(List<String> keys) {
        if (keys.isEmpty()) {
            throw new InvalidInputException("A merge needs at least one key column.");
        }
        return new MergeOptions(List.copyOf(keys));
    }

    /** The default is to update. */
    public MergeOptions withWhenMatched(WhenMatched action) {
        return with(next -> next.whenMatched = action);
    }

    /** The default is to insert, unless the merge deletes, adds columns or joins by row id. */
    public MergeOptions withWhenNotMatched(WhenNotMatched action) {
        return with(next -> next.whenNotMatched = action);
    }

    /** Adds the given columns that the table lacks, where they would otherwise be refused. */
    public MergeOptions withAddColumns(boolean add) {
        return with(next -> next.addColumns = add);
    }

    /** How much of the given rows is held in memory: 512 MiB by default, and never over a quarter of the JVM's heap size. The rest waits in temporary files. */
    public MergeOptions withMemoryBytes(long bytes) {
        return with(next -> next.memoryBytes = Require.positive("memory_bytes", bytes));
    }

    /** How inserted rows are cut into fragments. */
    public MergeOptions withWriteOptions(WriteOptions options) {
        return with(next -> next.writeOptions = options);
    }

    /** See {@link #on}. */
    public List<String> keys() {
        return keys;
    }

    /** See {@link #withWhenMatched}. */
    public WhenMatched whenMatched() {
        return whenMatched;
    }

    /** See {@link #withWhenNotMatched}. */
    public WhenNotMatched whenNotMatched() {
        if (whenNotMatched != null) {
            return whenNotMatched;
        }
        return whenMatched == WhenMatched.DELETE || addColumns || keys.contains(Scan.ROW_ID)
                ? WhenNotMatched.IGNORE
                : WhenNotMatched.INSERT;
    }

    /** Whether it updates or inserts. If not, it ignores every given column but the keys. */
    public boolean usesValues() {
        return whenMatched == WhenMatched.UPDATE || whenNotMatched() == WhenNotMatched.INSERT;
    }

    /** See {@link #withAddColumns}. */
    public boolean addColumns() {
        return addColumns;
    }

    /** See {@link #withMemoryBytes}. */
    public long memoryBytes() {
        return memoryBytes;
    }

    /** See {@link #withWriteOptions}. */
    public WriteOptions writeOptions() {
        return writeOptions;
    }

    private MergeOptions with(Consumer<MergeOptions> edit) {
        MergeOptions next = new MergeOptions(keys);
        next.whenMatched = whenMatched;
        next.whenNotMatched = whenNotMatched;
        next.addColumns = addColumns;
        next.memoryBytes = memoryBytes;
        next.writeOptions = writeOptions;
        edit.accept(next);
        return next;
    }
}
