package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.RowError;
import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.metadata.tree.Totals;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;

/** Entries of a column's marks. Its totals count, as files, the fragments with work, and as rows the failed cells. */
final class MarksCodec implements EntryCodec<CellMarks> {
    static final MarksCodec INSTANCE = new MarksCodec();

    private static final int REVISION = FileCodec.FIRST_FREE_COLUMN;
    private static final int HAS_WORK = REVISION + 1;
    private static final int ERRORS = REVISION + 2;

    private MarksCodec() {}

    @Override
    public void write(CellMarks marks, BlockWriter out) {
        out.column(REVISION).delta(marks.revision());
        out.column(HAS_WORK).flag(marks.hasWork());
        out.column(ERRORS).list(marks.failures(), failed -> failed.error().write(out.column(ERRORS)));
        marks.rowSets().forEach(rows -> FileCodec.writeRows(rows, out));
    }

    @Override
    public CellMarks read(BlockReader in) {
        return new CellMarks(
                in.column(REVISION).delta(),
                in.column(HAS_WORK).flag(),
                FileCodec.readRows(in),
                FileCodec.readRows(in),
                FileCodec.readRows(in),
                FileCodec.readRows(in),
                FileCodec.readRows(in),
                in.column(ERRORS)
                        .list(() ->
                                new CellMarks.FailedRows(RowError.read(in.column(ERRORS)), FileCodec.readRows(in))));
    }

    @Override
    public int weight(CellMarks marks) {
        return 3
                + marks.rowSets().mapToInt(FileCodec::weight).sum()
                + marks.failures().stream()
                        .mapToInt(failed -> failed.error().weight())
                        .sum();
    }

    @Override
    public Totals totals(CellMarks marks) {
        long failed =
                marks.failures().stream().mapToLong(rows -> rows.rows().count()).sum();
        return new Totals(1, marks.hasWork() ? 1 : 0, failed, 0);
    }
}
