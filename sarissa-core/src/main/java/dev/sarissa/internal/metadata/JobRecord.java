package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What commits have done to a job. A new job has no record. The patches say which rows it has done.
 *
 * @param fieldIds the columns that its outputs were published to, in {@code epoch}; empty if it never published
 * @param scopeVersion the version whose rows it covers, or 0 until a refresh or a publish says so
 * @param doneBelow no fragment with a lower id has rows left to do, of those of {@code scopeVersion}
 */
public record JobRecord(
        String name, Status status, List<Integer> fieldIds, long epoch, long scopeVersion, long doneBelow) {
    static final EntryCodec<JobRecord> CODEC = new PlainCodec<>(JobRecord::write, JobRecord::read);

    private static final List<Status> STATUSES = List.of(Status.values());

    /** The order is part of the stored format. */
    public enum Status {
        OPEN,
        FINISHED,
        ABORTED
    }

    /** Only the definition can tell a job that has no record yet from one that cleanup has forgotten. */
    public static boolean isOpen(@Nullable JobRecord record) {
        return record == null || record.status == Status.OPEN;
    }

    public JobRecord withStatus(Status newStatus) {
        return new JobRecord(name, newStatus, fieldIds, epoch, scopeVersion, doneBelow);
    }

    /** Starts the search for rows to do anew, since the columns or the epoch are others. */
    public JobRecord withColumns(List<Integer> newFieldIds, long newEpoch) {
        return new JobRecord(name, status, List.copyOf(newFieldIds), newEpoch, scopeVersion, 0);
    }

    public JobRecord withScope(long version, long newDoneBelow) {
        return new JobRecord(name, status, fieldIds, epoch, version, newDoneBelow);
    }

    private static JobRecord read(Decoder in) {
        return new JobRecord(in.text(), in.oneOf(STATUSES), in.list(in::count), in.number(), in.number(), in.number());
    }

    private void write(Encoder out) {
        out.text(name).number(STATUSES.indexOf(status)).numbers(fieldIds);
        out.number(epoch).number(scopeVersion).number(doneBelow);
    }
}
