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
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.arrow.vector.BigIntVector;

/**
 * Where a write's new fragments go.
 *
 * @param batches commits a batch write
 * @param epochs commits an epoch of a stream, unless a commit with the key has landed
 */
public record WriteTarget(
        Function<WriteOptions, FragmentWriter> writers,
        Consumer<List<NewFragment>> batches,
        BiConsumer<String, List<NewFragment>> epochs) {
    /** One that takes no stream. */
    public WriteTarget(Function<WriteOptions, FragmentWriter> writers, Consumer<List<NewFragment>> batches) {
        this(writers, batches, (key, fragments) -> {
            throw new InvalidInputException("A stream can only append to a table or replace all its rows.");
        });
    }

    /** Adds rows to a table, or replaces all of them. */
    static WriteTarget whole(Table table, boolean overwrites) {
        BiConsumer<Table, List<NewFragment>> commit = (handle, fragments) -> {
            if (overwrites) {
                handle.overwrite(fragments);
            } else if (!fragments.isEmpty()) {
                handle.append(fragments);
            }
        };
        return new WriteTarget(
                table::writer,
                fragments -> commit.accept(table, fragments),
                (key, fragments) -> commit.accept(table.withKey(key), fragments));
    }

    /** Adds the rows of a merge that only inserts. */
    static WriteTarget unmatched(Source source, EditTerms terms) {
        return new WriteTarget(
                options -> source.table().editor(source.snapshot()).writer(options), fragments -> {
                    if (!fragments.isEmpty()) {
                        terms.commit(source, List.of(), List.of(), fragments);
                    }
                });
    }

    /** Replaces the rows of a scan, which executors find. */
    static WriteTarget matching(Source source, Scan rows) {
        return new WriteTarget(source.table()::writer, fragments -> {
            Settings settings = source.settings();
            RowEditor editor = source.table().editor(source.snapshot());
            SplitPlan plan = SplitLimits.DEFAULT.plan(rows.select(Scan.ROW_ADDRESS));
            SplitPlan.Reader reader = plan.reader();
            List<RowEditor.Result> deletes =
                    Cluster.map(plan.splits(), split -> delete(settings.taskSession(), editor, reader, split));
            source.table().edit(source.snapshot(), rows.select(List.of()).columnsRead(), deletes, fragments);
        });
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
