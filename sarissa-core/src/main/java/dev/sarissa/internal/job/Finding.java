package dev.sarissa.internal.job;

import dev.sarissa.internal.lineage.Cargo;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.RowSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What the values of some rows have shown. A publish reads no data file, so whoever plans tasks stages this for it.
 *
 * @param fieldId the column that it is about, or {@link #JOB} for the job's own filter
 * @param revision of the filter that was tested: the column's filter revision, or the job's generation
 * @param watched the version that each column had which it depends on. A later write of one voids it in those rows
 */
public record Finding(Kind kind, int fieldId, long revision, RowSet rows, long epoch, Map<Integer, Long> watched)
        implements StagedItem {
    static final int JOB = 0;

    /** The order is part of the stored format. */
    public enum Kind {
        NULLS,
        VALUES,
        EXCLUDED
    }

    Finding on(RowSet other) {
        return new Finding(kind, fieldId, revision, other, epoch, watched);
    }

    /** A finding in the fragment that its rows have reached. */
    record Found(Finding finding, RoaringBitmap rows) implements Cargo<Found> {
        @Override
        public @Nullable Found forward(Hop hop) {
            RoaringBitmap moved = hop.forward(rows);
            return moved.isEmpty() ? null : new Found(finding, moved);
        }

        /** Less the rows in which a watched column of this fragment has been written since. */
        Found in(Content content, long fragmentId) {
            RoaringBitmap left = rows.clone();
            finding.watched.forEach((fieldId, version) -> new CellHistory(content, fieldId, fragmentId)
                    .changesSince(new CellHistory.Seen(finding.epoch, version), rows)
                    .forEach(change -> left.andNot(change.rows())));
            return new Found(finding, left);
        }
    }
}
