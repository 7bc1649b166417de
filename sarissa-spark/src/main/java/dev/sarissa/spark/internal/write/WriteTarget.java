package dev.sarissa.spark.internal.write;

import dev.sarissa.FragmentWriter;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NewFragment;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.SplitPlan;
import dev.sarissa.Table;
import dev.sarissa.WriteOptions;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.read.SplitLimits;
import dev.sarissa.spark.internal.session.Cluster;
import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.types.Batches;
import dev.sarissa.work.RowEditor;
import java.util.List;
import org.apache.arrow.vector.BigIntVector;

/** Where a write's new fragments go. */
public interface WriteTarget {
    FragmentWriter writer(WriteOptions options);

    /** Commits a batch write. */
    void commit(List<NewFragment> fragments);

    /** Commits an epoch of a stream, unless a commit with this key has landed. */
    default void commitOnce(String key, List<NewFragment> fragments) {
        throw new InvalidInputException("A stream can only append to a table or replace all its rows.");
    }

    /** Adds rows to a table, or replaces all of them. */
    record Whole(Table table, boolean overwrites) implements WriteTarget {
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

    /** Adds the rows of a merge that only inserts. */
    record Unmatched(Source source, EditTerms terms) implements WriteTarget {
        @Override
        public FragmentWriter writer(WriteOptions options) {
            return source.table().editor(source.snapshot()).writer(options);
        }

        @Override
        public void commit(List<NewFragment> fragments) {
            if (!fragments.isEmpty()) {
                terms.commit(source, List.of(), List.of(), fragments);
            }
        }
    }

    /** Replaces the rows of a scan, which executors find. */
    record Matching(Source source, Scan rows) implements WriteTarget {
        @Override
        public FragmentWriter writer(WriteOptions options) {
            return source.table().writer(options);
        }

        @Override
        public void commit(List<NewFragment> fragments) {
            Settings settings = source.settings();
            RowEditor editor = source.table().editor(source.snapshot());
            SplitPlan plan = SplitLimits.DEFAULT.plan(rows.select(Scan.ROW_ADDRESS));
            SplitPlan.Reader reader = plan.reader();
            List<RowEditor.Result> deletes =
                    Cluster.map(plan.splits(), split -> delete(settings.taskSession(), editor, reader, split));
            source.table().edit(source.snapshot(), rows.select(List.of()).columnsRead(), deletes, fragments);
        }

        private static RowEditor.Result delete(
                Session session, RowEditor editor, SplitPlan.Reader reader, SplitPlan.Split split) {
            try (RowEditor.Sink sink = editor.open(session)) {
                Batches.drain(reader.read(session, split), batch -> {
                    for (int row = 0; row < batch.getRowCount(); row++) {
                        sink.delete(((BigIntVector) batch.getVector(0)).get(row));
                    }
                });
                return sink.finish();
            }
        }
    }
}
