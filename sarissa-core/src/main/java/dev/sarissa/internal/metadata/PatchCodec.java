package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.metadata.tree.Totals;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.List;

/** Entries of a column manifest. Its totals count the patches that have values, with their rows and bytes. */
final class PatchCodec implements EntryCodec<Patch> {
    static final PatchCodec INSTANCE = new PatchCodec();

    private static final List<Patch.Cause> CAUSES = List.of(Patch.Cause.values());

    private static final int CAUSE = FileCodec.FIRST_FREE_COLUMN;
    private static final int HAS_VALUES = CAUSE + 1;
    private static final int STAMP = CAUSE + 2;
    private static final int JOB = CAUSE + 3;
    private static final int SOURCE = CAUSE + 4;

    private PatchCodec() {}

    @Override
    public void write(Patch patch, BlockWriter out) {
        Values values = patch.values();
        out.column(CAUSE).number(CAUSES.indexOf(patch.cause()));
        out.column(HAS_VALUES).flag(values != null);
        out.column(STAMP).delta(patch.stamp());
        out.shared(JOB, patch.job(), Encoder::fixed64);
        FileCodec.writeRows(patch.rows(), out);
        if (values != null) {
            FileCodec.writeColumn(values.column(), out);
            FileCodec.writeRows(values.fileRows(), out);
        } else if (patch.cause() == Patch.Cause.PUBLISH) {
            out.column(SOURCE).fixed64(patch.source());
        }
    }

    @Override
    public Patch read(BlockReader in) {
        Patch.Cause cause = in.column(CAUSE).oneOf(CAUSES);
        boolean published = cause == Patch.Cause.PUBLISH;
        long stamp = in.column(STAMP).delta();
        long job = in.shared(JOB, Decoder::fixed64);
        RowSet rows = FileCodec.readRows(in);
        if (!in.column(HAS_VALUES).flag()) {
            return new Patch(cause, stamp, job, published ? in.column(SOURCE).fixed64() : 0, rows, null);
        }
        Values values = new Values(FileCodec.readColumn(in), FileCodec.readRows(in), rows);
        DataFile file = values.column().file();
        if (values.fileRows().count() != rows.count() || !FileCodec.isWithin(values.fileRows(), file.rows())) {
            throw new MalformedException("the file %s does not fit its patch".formatted(file.path()));
        }
        return new Patch(cause, stamp, job, published ? Patch.sourceOf(file) : 0, rows, values);
    }

    @Override
    public int weight(Patch patch) {
        Values values = patch.values();
        int weight = 4 + FileCodec.weight(patch.rows());
        if (values == null) {
            return weight + Long.BYTES;
        }
        return weight + FileCodec.weight(values.column()) + FileCodec.weight(values.fileRows());
    }

    @Override
    public Totals totals(Patch patch) {
        Values values = patch.values();
        return values == null ? Totals.ONE_ENTRY : new Totals(1, 1, patch.rows().count(), values.bytes());
    }

    @Override
    public Bounds bounds(Patch patch, int fieldId) {
        Values values = patch.values();
        return values == null ? Bounds.NOTHING : values.column().bounds();
    }
}
