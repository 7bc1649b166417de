package dev.sarissa.testing;

import dev.sarissa.BatchFunction;
import dev.sarissa.Commit;
import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.Job;
import dev.sarissa.RunOptions;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.spi.ObjectStore;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One in-memory table, which any number of sessions open as separate processes would. Its clock ticks with each look,
 * and its sessions are closed after each test, which fails on an Arrow leak.
 */
public final class TableFixture implements AfterEachCallback {
    public static final String LOCATION = "memory://table";
    public static final int FRAGMENT_ROWS = 4;
    public static final WriteOptions SMALL_FRAGMENTS = WriteOptions.defaults().withRowsPerFragment(FRAGMENT_ROWS);
    public static final TableOptions TINY_NODES =
            TableOptions.defaults().withMaxNodeBytes(256).withMaxChildrenPerNode(4);

    public final MemoryStore store = new MemoryStore(LOCATION);

    /** The rows that functions from {@link #function} have been given. */
    public final AtomicLong computedRows = new AtomicLong();

    private final Environment environment = new SeededEnvironment(new Random(7), 1_800_000_000_000L);
    private final BufferAllocator allocator = new RootAllocator();
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();

    public Session session() {
        return session(store);
    }

    /** A session whose store calls first pass through {@code faults}. */
    public Session session(Faults faults) {
        return session(new FaultyStore(store, faults));
    }

    public Session session(ObjectStore through) {
        return keep(Engine.create(
                SessionOptions.defaults(), new Engine.Parts(environment, any -> through, ArrowIpcFormat::new)));
    }

    private synchronized <T extends AutoCloseable> T keep(T resource) {
        resources.push(resource);
        return resource;
    }

    /** Creates the table with columns id and x, both the row's number. */
    public Table create(int rows) {
        return create(rows, TINY_NODES);
    }

    public Table create(int rows, TableOptions options) {
        return session().createTable(LOCATION, rows(0, rows), options, SMALL_FRAGMENTS);
    }

    public Table open() {
        return session().open(LOCATION);
    }

    public Table open(Faults faults) {
        return session(faults).open(LOCATION);
    }

    public ArrowReader rows(long firstId, int count) {
        return reader(count, row -> firstId + row, "id", "x");
    }

    public ArrowReader reader(int rows, IntFunction<Long> value, String... names) {
        return keep(Longs.reader(Longs.batch(allocator, rows, value, names), allocator));
    }

    /** Rows in the form {@code "id, x", "1, 10", "2, null"}. */
    public ArrowReader given(String names, String... rows) {
        List<Long[]> values = Stream.of(rows)
                .map(row -> Stream.of(row.split(", "))
                        .map(cell -> cell.equals("null") ? null : Long.valueOf(cell))
                        .toArray(Long[]::new))
                .toList();
        return keep(Longs.reader(allocator, List.of(names.split(", ")), values));
    }

    /** A function of the first input column, which gives the same value to each output. */
    public BatchFunction function(UnaryOperator<Long> compute, String... outputs) {
        return input -> {
            computedRows.addAndGet(input.getRowCount());
            List<Long> values = IntStream.range(0, input.getRowCount())
                    .mapToObj(row -> compute.apply((Long) input.getVector(0).getObject(row)))
                    .toList();
            return Longs.batch(allocator, values.size(), values::get, outputs);
        };
    }

    /** Begins a job that fills a column with ten times x, and stages some fragments of it. */
    public Job stageTenTimesX(Table table, String column, long fragments) {
        Job job = table.job(column).reads("x").writes(Longs.field(column)).begin();
        job.run(
                function(x -> 10 * x, column),
                RunOptions.defaults().withThreads(1).withMaxFragments(fragments));
        return job;
    }

    public Job stageTenTimesX(Table table, String column) {
        return stageTenTimesX(table, column, Long.MAX_VALUE);
    }

    public Commit set(Table table, Snapshot read, String column, long value, String predicate) {
        return table.update(
                read.scan().where(predicate).select(),
                List.of(column),
                input -> Longs.batch(allocator, input.getRowCount(), row -> value, column));
    }

    public Commit set(Table table, String column, long value, String predicate) {
        return set(table, table.latest(), column, value, predicate);
    }

    public static CompactionReport compact(Table table, int targetRows) {
        return table.compaction(CompactionOptions.defaults().withTargetRows(targetRows))
                .run();
    }

    /** Plans and executes a compaction now, and commits it when asked. */
    public Supplier<CompactionReport> executeCompaction(Table table, CompactionOptions options) {
        Compaction compaction = table.compaction(options);
        Session worker = session();
        List<Compaction.Result> results =
                compaction.plan().map(task -> copy(copy(task).execute(worker))).toList();
        return () -> compaction.commit(results);
    }

    /** The value as another machine would receive it. */
    @SuppressWarnings("unchecked")
    public static <T extends Serializable> T copy(T value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
            out.flush();
            return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    public void advance(Duration time) {
        environment.sleep(time.toMillis());
    }

    /** The paths of all stored objects that contain a text. */
    public List<String> paths(String containing) {
        return Stream.of("data", "_sarissa")
                .flatMap(this::below)
                .filter(path -> path.contains(containing))
                .sorted()
                .toList();
    }

    /** The paths of all stored objects that hold a number in any form. */
    public List<String> pathsHolding(long value) {
        return paths("").stream()
                .filter(path -> StoredBytes.has(store.read(path).orElseThrow(), value))
                .toList();
    }

    private Stream<String> below(String directory) {
        return store.list(directory)
                .flatMap(name -> name.endsWith("/")
                        ? below(directory + "/" + name.replace("/", ""))
                        : Stream.of(directory + "/" + name));
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!resources.isEmpty()) {
            resources.pop().close();
        }
        allocator.close();
    }
}
