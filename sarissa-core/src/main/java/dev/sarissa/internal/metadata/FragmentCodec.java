package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.metadata.tree.Totals;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.List;

/** Entries of the fragment tree. Its totals count birth files, rows that are not deleted, and birth bytes. */
public final class FragmentCodec implements EntryCodec<Fragment> {
    static final FragmentCodec INSTANCE = new FragmentCodec();

    static final int ROWS = FileCodec.FIRST_FREE_COLUMN;
    static final int FILE_COUNT = ROWS + 1;
    private static final int FIELD_IDS = ROWS + 2;
    private static final int CLUSTER = ROWS + 3;
    private static final int MERGED_BYTES = ROWS + 4;

    private FragmentCodec() {}

    /** Reads fragments that lie outside a tree. */
    public static List<Fragment> readAll(Decoder in) {
        int count = in.count();
        BlockReader block = new BlockReader(in);
        List<Fragment> fragments = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            fragments.add(INSTANCE.read(block));
        }
        return fragments;
    }

    public static Encoder writeAll(List<Fragment> fragments, Encoder out) {
        BlockWriter block = new BlockWriter();
        fragments.forEach(fragment -> INSTANCE.write(fragment, block));
        block.writeTo(out.number(fragments.size()));
        return out;
    }

    @Override
    public void write(Fragment fragment, BlockWriter out) {
        out.column(ROWS).delta(fragment.rows());
        out.column(FILE_COUNT).list(fragment.files(), file -> {
            FileCodec.writeWritten(file.content(), out);
            out.shared(FIELD_IDS, file.fieldIds(), (ids, list) -> ids.list(list, id -> ids.signed(id)));
        });
        FileCodec.writeRows(fragment.deleted(), out);
        out.shared(CLUSTER, fragment.cluster(), Encoder::text);
        out.column(MERGED_BYTES).number(fragment.mergedBytes());
    }

    @Override
    public Fragment read(BlockReader in) {
        long rows = in.column(ROWS).delta();
        List<BirthFile> files = in.column(FILE_COUNT).list(() -> readBirthFile(in, rows));
        RowSet deleted = FileCodec.readRows(in);
        if (!FileCodec.isWithin(deleted, rows) || rows > Integer.MAX_VALUE) {
            throw new MalformedException("a fragment has an impossible row count");
        }
        return new Fragment(
                (int) rows,
                files,
                deleted,
                in.shared(CLUSTER, Decoder::text),
                in.column(MERGED_BYTES).number());
    }

    private static BirthFile readBirthFile(BlockReader in, long rows) {
        WrittenFile content = FileCodec.readWritten(in);
        List<Integer> fieldIds = in.shared(FIELD_IDS, ids -> ids.list(() -> (int) ids.signed()));
        if (content.file().rows() != rows || content.bounds().size() != fieldIds.size()) {
            throw new MalformedException("the file %s does not fit its fragment"
                    .formatted(content.file().path()));
        }
        return new BirthFile(content, fieldIds);
    }

    @Override
    public int weight(Fragment fragment) {
        int weight =
                4 + FileCodec.weight(fragment.deleted()) + fragment.cluster().length() / 2;
        for (BirthFile file : fragment.files()) {
            weight += FileCodec.weight(file.content());
        }
        return weight;
    }

    @Override
    public Totals totals(Fragment fragment) {
        return new Totals(1, fragment.files().size(), fragment.liveRows(), fragment.bytes());
    }

    @Override
    public Bounds bounds(Fragment fragment, int fieldId) {
        if (fieldId == Births.HIGHEST_FIELD) {
            return Births.highestField(fragment);
        }
        FileColumn column = fragment.birthColumn(fieldId);
        if (column != null) {
            return column.bounds();
        }
        return fieldId == Column.ROW_ID.id() ? Bounds.NOTHING : Bounds.ALL_NULL;
    }
}
