package dev.sarissa.internal.scan;

import com.github.luben.zstd.Zstd;
import dev.sarissa.SplitPlan;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.metadata.FileCodec;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.ArrayList;
import java.util.List;

/**
 * The tasks of one split, in some 30 bytes each, since one machine holds those of millions of fragments. Only
 * the filter's columns keep their bounds and indexes.
 */
final class PackedSplit implements SplitPlan.Split {
    private static final long serialVersionUID = 1;
    private static final int FRAGMENT = FileCodec.FIRST_FREE_COLUMN;
    private static final int SPAN = FRAGMENT + 1;
    private static final int LAYERS = FRAGMENT + 2;
    private static final int FILE = FRAGMENT + 3;

    private final byte[] packed;
    private final int length;

    private PackedSplit(byte[] block) {
        packed = Zstd.compress(block, 1);
        length = block.length;
    }

    List<SliceTask> tasks(SliceTask.Shared shared) {
        Decoder decoder = new Decoder(Zstd.decompress(packed, length));
        int count = decoder.count();
        BlockReader in = new BlockReader(decoder);
        boolean[] filtered = filtered(shared);
        List<SliceTask> tasks = new ArrayList<>(count);
        while (tasks.size() < count) {
            RowSet hidden = FileCodec.readRows(in);
            List<List<Values>> layers = new ArrayList<>(filtered.length);
            for (boolean whole : filtered) {
                layers.add(in.column(LAYERS)
                        .list(() -> new Values(readColumn(whole, in), FileCodec.readRows(in), FileCodec.readRows(in))));
            }
            Decoder span = in.column(SPAN);
            FragmentSlice slice = new FragmentSlice(in.column(FRAGMENT).delta(), span.count(), hidden, layers);
            tasks.add(new SliceTask(shared, slice, span.count(), span.count()));
        }
        return tasks;
    }

    private static FileColumn readColumn(boolean whole, BlockReader in) {
        if (whole) {
            return FileCodec.readColumn(in);
        }
        DataFile file = in.shared(FILE, flags -> FileCodec.readColumn(in).file());
        return new FileColumn(file, in.column(LAYERS).count(), Bounds.UNKNOWN, List.of());
    }

    /** For each column that is read, whether the filter uses it. */
    private static boolean[] filtered(SliceTask.Shared shared) {
        Filter filter = shared.filter();
        List<Column> columns = shared.columns().columns();
        boolean[] filtered = new boolean[columns.size()];
        for (int i = 0; filter != null && i < filtered.length; i++) {
            int id = columns.get(i).id();
            filtered[i] = filter.columns().stream().anyMatch(column -> column.id() == id);
        }
        return filtered;
    }

    /** Encodes tasks of one scan. */
    static final class Writer {
        private final boolean[] filtered;
        private BlockWriter out = new BlockWriter();
        private int count;

        Writer(SliceTask.Shared shared) {
            filtered = filtered(shared);
        }

        void add(SliceTask task) {
            FragmentSlice slice = task.slice();
            FileCodec.writeRows(slice.hidden(), out);
            for (int i = 0; i < filtered.length; i++) {
                out.column(LAYERS).number(slice.layers().get(i).size());
                for (Values layer : slice.layers().get(i)) {
                    writeColumn(filtered[i], layer.column());
                    FileCodec.writeRows(layer.fileRows(), out);
                    FileCodec.writeRows(layer.rows(), out);
                }
            }
            out.column(FRAGMENT).delta(slice.fragmentId());
            out.column(SPAN).number(slice.rows()).number(task.start()).number(task.end());
            count++;
        }

        private void writeColumn(boolean whole, FileColumn column) {
            if (whole) {
                FileCodec.writeColumn(column, out);
                return;
            }
            out.shared(
                    FILE,
                    column.file(),
                    (flags, file) -> FileCodec.writeColumn(new FileColumn(file, 0, Bounds.UNKNOWN, List.of()), out));
            out.column(LAYERS).number(column.position());
        }

        boolean isEmpty() {
            return count == 0;
        }

        /** The tasks added since the last call. */
        PackedSplit cut() {
            Encoder block = new Encoder().number(count);
            out.writeTo(block);
            out = new BlockWriter();
            count = 0;
            return new PackedSplit(block.toByteArray());
        }
    }
}
