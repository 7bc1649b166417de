package dev.sarissa.internal.job;

import dev.sarissa.ExpiredTaskException;
import dev.sarissa.internal.commit.Expiry;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ReadFields;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a task saw when it was handed out, which later decides whether its values still hold.
 *
 * @param stamps the newest stamp in the fragment of each input column and then of each output column
 * @param upstreamFiles for each input, the {@link Patch#sourceOf source} of the upstream job's file that it came from, or 0
 * @param fields which of the columns did not exist yet
 */
public record ReadStamps(long version, long epoch, List<Long> stamps, List<Long> upstreamFiles, ReadFields fields)
        implements Serializable {
    /** Reads what {@link #write} wrote. The tagged fields are stored apart. */
    static ReadStamps read(Decoder in, ReadFields fields) {
        return new ReadStamps(in.number(), in.number(), in.list(in::number), in.list(in::number), fields);
    }

    /**
     * Whether the column at this place in {@link #stamps} was absent, and is now one that the table had already. A job takes
     * over such a column if it has the name of its own. The old values may lie in no patch, so the history does not tell.
     */
    boolean overlooked(int column, int fieldId) {
        return fieldId != JobDefinition.NEW
                && fieldId < fields.getNextFieldId()
                && fields.getAbsentList().contains(column);
    }

    /** How much the task saw of the column at this place in {@link #stamps}. */
    CellHistory.Seen seen(int column) {
        return new CellHistory.Seen(epoch, stamps.get(column));
    }

    /** The task counts on its version, and on any upstream job's files, which that job may let go in any later one. */
    Expiry expiry() {
        return Expiry.ofVersion(version)
                .or(Expiry.onceReleased(latest -> readsUpstream() && version < latest.version()));
    }

    ExpiredTaskException expired(long fragmentId, @Nullable Throwable cause) {
        String more = readsUpstream() ? ", or its inputs from the job that it comes after" : "";
        return new ExpiredTaskException(fragmentId, "the table no longer has its version " + version + more, cause);
    }

    private boolean readsUpstream() {
        return upstreamFiles.stream().anyMatch(source -> source != 0);
    }

    boolean fits(int inputs, int outputs) {
        return stamps.size() == inputs + outputs
                && upstreamFiles.size() == inputs
                && fields.getAbsentCount() <= stamps.size();
    }

    void write(Encoder out) {
        out.number(version).number(epoch).numbers(stamps).numbers(upstreamFiles);
    }
}
