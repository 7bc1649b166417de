package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the table knows of a job, from its first publish or its abort. The patches say which rows it has done.
 *
 * @param fieldIds the columns that its outputs were published to, in {@code epoch}; empty if it never published
 * @param doneBelow no fragment with a lower id has rows left to do, for the pin {@code pinnedVersion}
 */
public record JobRecord(
        String name, Status status, List<Integer> fieldIds, long epoch, long pinnedVersion, long doneBelow) {
    static final EntryCodec<JobRecord> CODEC = new PlainCodec<>(JobRecord::write, JobRecord::read);

    private static final List<Status> STATUSES = List.of(Status.values());

    /** The order is part of the stored format. */
    public enum Status {
        OPEN,
        FINISHED,
        ABORTED
    }

    public static boolean isOpen(@Nullable JobRecord record) {
        return record == null || record.status == Status.OPEN;
    }

    private static JobRecord read(Decoder in) {
        return new JobRecord(in.text(), in.oneOf(STATUSES), in.list(in::count), in.number(), in.number(), in.number());
    }

    private void write(Encoder out) {
        out.text(name).number(STATUSES.indexOf(status)).numbers(fieldIds);
        out.number(epoch).number(pinnedVersion).number(doneBelow);
    }
}
