package dev.sarissa.internal.context;

import dev.sarissa.ConflictException;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.runtime.Environment;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;

/**
 * The version that an operation really read, as far as validating it later needs.
 *
 * @param columnVersions by field id; a column that is absent had never been patched
 */
public record ReadVersions(
        long version, long epoch, long rewrites, long cutoffMillis, Map<Integer, Long> columnVersions)
        implements Serializable {
    public static ReadVersions of(Root root) {
        Header header = root.header();
        return new ReadVersions(
                root.version(),
                header.epoch(),
                header.rewrites(),
                header.retention().cutoffMillis(),
                ColumnPointer.versions(root.state().columns()));
    }

    public static ReadVersions read(Decoder in) {
        Map<Integer, Long> versions = new TreeMap<>();
        in.list(() -> Map.entry(in.count(), in.number()))
                .forEach(entry -> versions.put(entry.getKey(), entry.getValue()));
        return new ReadVersions(in.number(), in.number(), in.number(), in.number(), versions);
    }

    public void write(Encoder out) {
        out.list(columnVersions.entrySet(), entry -> out.number(entry.getKey()).number(entry.getValue()));
        out.number(version).number(epoch).number(rewrites).number(cutoffMillis);
    }

    public long columnVersion(int fieldId) {
        return columnVersions.getOrDefault(fieldId, 0L);
    }

    /** How much of a column the operation saw. */
    public CellHistory.Seen seen(int fieldId) {
        return new CellHistory.Seen(epoch, columnVersion(fieldId));
    }

    /**
     * The time from which to date the files of an operation that starts now. If a cleanup on a machine with a fast clock
     * has put the cutoff in this one's future, files dated now would be refused, so they are dated at the cutoff.
     */
    public long startMillis(Environment environment) {
        return Math.max(environment.nowMillis(), cutoffMillis);
    }

    /** Refuses a change whose rows, history or files may be gone. */
    public void check(Header header, Operation operation, long startMillis) {
        checkFiles(header, operation, epoch, startMillis);
        if (version < header.retention().floor()) {
            throw new ConflictException(
                    "The %s read version %d, which cleanup has since expired. Run it again, and give cleanup a longer age."
                            .formatted(operation.label(), version));
        }
    }

    /** Refuses a change that was begun in an earlier epoch, or whose files cleanup may have swept. */
    public static void checkFiles(Header header, Operation operation, long epoch, long startMillis) {
        if (epoch != header.epoch()) {
            throw new ConflictException("The table was restored or overwritten after this %s began. Run it again."
                    .formatted(operation.label()));
        }
        if (startMillis < header.retention().cutoffMillis()) {
            throw beganBeforeCutoff(operation.label());
        }
    }

    static ConflictException beganBeforeCutoff(String what) {
        return new ConflictException(
                "This %s began before the cutoff of a cleanup, which may have deleted its files. Run it again, and give cleanup a longer age."
                        .formatted(what));
    }
}
