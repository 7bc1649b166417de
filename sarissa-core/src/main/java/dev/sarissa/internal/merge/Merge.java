package dev.sarissa.internal.merge;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.MergeOptions;
import dev.sarissa.MergeReport;
import dev.sarissa.Session;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Expiry;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnMatcher;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads a merge's rows once, and joins them with the latest version until a commit lands. */
public final class Merge {
    /** Of merges that race for the same rows, one lands in each round. */
    private static final int ATTEMPTS_MAX = 100;

    private Merge() {}

    public static Outcome run(
            Session session, TableContext table, ArrowReader rows, MergeOptions options, Supplier<ChangeKey> key) {
        RootContent first = table.latest();
        table.committer().checkWritable(first.root());
        MergeColumns columns = MergeColumns.of(first.schema(), rows, options);
        long memoryBytes = memoryBytes(options.memoryBytes());
        try (GivenRows given = new GivenRows(
                        new Schema(columns.fields()), table.files().allocator(), memoryBytes);
                KeyJoin join = new KeyJoin(columns.keys(), given, memoryBytes)) {
            take(rows, columns, table.files().allocator(), batch -> join.add(batch, given.add(batch)));
            given.endPiece();
            join.endKeys();
            for (int attempt = 1; ; attempt++) {
                RootContent read = table.latest();
                List<Column> bound = columns.in(read);
                long start = table.environment().nowMillis();
                try (MergeAttempt merge = new MergeAttempt(session, table, read, options, given, bound)) {
                    return merge.run(join, key);
                } catch (ConflictException | CorruptTableException e) {
                    if (attempt == ATTEMPTS_MAX
                            || !(e instanceof ConflictException
                                    || Expiry.ofVersion(read.root().version()).explains(e, table.log()))) {
                        throw e;
                    }
                }
                backOff(table.environment(), attempt, table.environment().nowMillis() - start);
            }
        }
    }

    /**
     * What the given rows may take, and an index of keys as much again. The index is on the heap, and the JVM allows Arrow's buffers
     * as much as the heap by default.
     */
    static long memoryBytes(long wanted) {
        return Math.min(wanted, Runtime.getRuntime().maxMemory() / 4);
    }

    /** Rivals that all start again at once would mostly lose again. */
    private static void backOff(Environment environment, int attempts, long attemptMillis) {
        environment.sleep(Math.floorMod(
                environment.randomLong(), 1 + Math.min(10_000, Math.max(0, attemptMillis) * (attempts - 1))));
    }

    /** Passes on the rows with the merge's columns alone, in its order and with the table's types. */
    private static void take(
            ArrowReader rows, MergeColumns columns, BufferAllocator allocator, Consumer<VectorSchemaRoot> sink) {
        List<Field> given = columns.sources().stream()
                .map(Batches.schema(rows).getFields()::get)
                .toList();
        // A null key is refused later, in words that fit it.
        List<Field> wanted = new ArrayList<>(columns.fields());
        wanted.subList(0, columns.keyCount()).replaceAll(ColumnTypes::nullable);
        ColumnMatcher matcher = ColumnMatcher.all(new Schema(given), rows, wanted);
        long[] taken = {0};
        Batches.forEach(rows, batch -> {
            VectorSchemaRoot used = new VectorSchemaRoot(
                    given, columns.sources().stream().map(batch::getVector).toList(), batch.getRowCount());
            matcher.arrange(used, taken[0], allocator, sink);
            taken[0] += batch.getRowCount();
        });
    }

    /** A merge's effect has the counts of its report as details. A key may also belong to an {@link Table#edit edit}, which has none. */
    public static MergeReport report(Outcome outcome) {
        List<Long> counts = outcome.effect().details();
        if (counts.size() != 5) {
            throw new InvalidInputException(
                    "The key belongs to another kind of merge, in version %d. Give each change a key of its own."
                            .formatted(outcome.version()));
        }
        return new MergeReport(
                outcome.version(),
                counts.get(0),
                counts.get(1),
                counts.get(2),
                counts.get(3),
                counts.get(4),
                outcome.effect().count(),
                outcome.repeated());
    }
}
