package dev.sarissa.spark.internal.write;

import static java.util.Objects.requireNonNull;

import dev.sarissa.FragmentWriter;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NewFragment;
import dev.sarissa.RowEditor;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.scan.SliceTask;
import dev.sarissa.internal.scan.TableScan;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.read.SplitPlan;
import dev.sarissa.spark.internal.session.Cluster;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.types.Batches;
import java.util.List;
import org.apache.arrow.vector.BigIntVector;

/** Where a write's new fragments go. */
public interface Destination {
    FragmentWriter writer(WriteOptions options);

    /** Commits a batch write. */
    void commit(List<NewFragment> fragments);

    /** Commits an epoch of a stream, unless a commit with this key has landed. */
    default void commitOnce(String key, List<NewFragment> fragments) {
        throw new InvalidInputException("A stream can only append to a table or replace all its rows.");
    }

    /** Adds rows to a table, or replaces all of them. */
    record Whole(Table table, boolean overwrites) implements Destination {
        @Override
        public FragmentWriter writer(WriteOptions options) {
            return table.writer(options);
        }

        @Override
        public void commit(List<NewFragment> fragments) {
            if (overwrites) {
                table.overwrite(fragments);
            } else if (!fragments.isEmpty()) {
                table.append(fragments);
            }
        }

        @Override
        public void commitOnce(String key, List<NewFragment> fragments) {
            new Whole(table.withKey(key), overwrites).commit(fragments);
        }
    }

    /** Replaces the rows of a scan, which executors find. */
    record Matching(Source source, TableScan rows) implements Destination {
        @Override
        public FragmentWriter writer(WriteOptions options) {
            return source.table().writer(options);
        }

        @Override
        public void commit(List<NewFragment> fragments) {
            Settings settings = source.settings();
            RowEditor editor = source.table().editor(source.snapshot());
            SplitPlan plan = SplitPlan.of(rows.select(List.of(Scan.ROW_ADDRESS)), SplitPlan.Limits.DEFAULT);
            SliceTask.Shared shared = plan.shared();
            List<RowEditor.Result> deletes = Cluster.map(
                    plan.splits(),
                    split -> delete(settings.taskSession(), editor, split.tasks(requireNonNull(shared))));
            List<String> inputs = rows.select(List.of()).columns().stream()
                    .map(column -> column.name())
                    .toList();
            source.table().edit(source.snapshot(), inputs, deletes, fragments);
        }

        private static RowEditor.Result delete(Session session, RowEditor editor, List<SliceTask> tasks) {
            try (RowEditor.Sink sink = editor.open(session)) {
                Batches.drain(SliceTask.read(session, tasks), batch -> {
                    for (int row = 0; row < batch.getRowCount(); row++) {
                        sink.delete(((BigIntVector) batch.getVector(0)).get(row));
                    }
                });
                return sink.finish();
            }
        }
    }
}
