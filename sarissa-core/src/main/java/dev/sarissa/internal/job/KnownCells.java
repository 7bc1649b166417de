package dev.sarissa.internal.job;

import dev.sarissa.internal.computed.CellStates;
import dev.sarissa.internal.computed.ColumnCells;
import dev.sarissa.internal.computed.Examiner;
import dev.sarissa.internal.metadata.model.Fragment;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a job knows of the values in one fragment: its staged findings, and during a {@link Survey} what it reads beside
 * them. It is for one thread.
 */
final class KnownCells implements Examiner {
    private final JobDefinition job;
    private final List<Finding.Found> findings;
    private final Survey.@Nullable Reading reading;

    KnownCells(JobDefinition job, List<Finding.Found> findings, Survey.@Nullable Reading reading) {
        this.job = job;
        this.findings = findings;
        this.reading = reading;
    }

    /** For a column that the job reads, at any remove. */
    @Override
    public void examine(ColumnCells column, long fragmentId, Fragment fragment, CellStates states) {
        examineNulls(column.fieldId(), states);
        if (column.definition().hasFilter()) {
            long revision = column.definition().getFilterRevision();
            states.exclude(found(Finding.Kind.EXCLUDED, column.fieldId(), revision));
            if (reading != null) {
                states.exclude(reading.excluded(column, states.toCompute()));
            }
        }
    }

    void examineNulls(int fieldId, CellStates states) {
        if (!findings.isEmpty()) {
            states.examined(found(Finding.Kind.NULLS, fieldId, 0), true);
            states.examined(found(Finding.Kind.VALUES, fieldId, 0), false);
        }
        if (reading != null) {
            RoaringBitmap unexamined = states.unexamined();
            states.examined(reading.nulls(fieldId, unexamined), true);
            states.examined(unexamined, false);
        }
    }

    /** Those of some rows that the job's own filter is known to leave out. */
    RoaringBitmap excluded(RoaringBitmap rows) {
        RoaringBitmap excluded = RoaringBitmap.and(rows, found(Finding.Kind.EXCLUDED, Finding.JOB, job.generation()));
        if (reading != null) {
            excluded.or(reading.excluded(job, RoaringBitmap.andNot(rows, excluded)));
        }
        return excluded;
    }

    private RoaringBitmap found(Finding.Kind kind, int fieldId, long revision) {
        RoaringBitmap rows = new RoaringBitmap();
        for (Finding.Found found : findings) {
            Finding finding = found.finding();
            if (finding.kind() == kind && finding.fieldId() == fieldId && finding.revision() == revision) {
                rows.or(found.rows());
            }
        }
        return rows;
    }
}
