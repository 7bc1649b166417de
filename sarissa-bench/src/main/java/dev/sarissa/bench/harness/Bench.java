package dev.sarissa.bench.harness;

import dev.sarissa.TableOptions;
import dev.sarissa.cli.internal.corpus.CorpusColumn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** What a row works with: sizes, scratch directories and child JVMs. Closing it ends the JVMs and deletes the data. */
public final class Bench implements AutoCloseable {
    private static final int PEER_HEAP_MIB = 4096;
    private static final int LIMIT_SECONDS = 600;
    private static final List<String> PREPARING = List.of(
            "-XX:+UseParallelGC", "-XX:NewRatio=1", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseTransparentHugePages");

    private final SuiteSettings settings;
    private final Path root;
    private final Map<String, Shared> shared = new HashMap<>();
    private final Set<String> usedByRow = new HashSet<>();
    private final List<ProbeJvm<?>> children = new ArrayList<>();
    private int names;
    private boolean closed;

    private record Shared(String location, Object value) {}

    Bench(SuiteSettings settings, Path root) {
        this.settings = settings;
        this.root = root;
    }

    /** What every size is multiplied by. */
    public double scale() {
        return settings.scale();
    }

    /** A size at this run's scale. */
    public int scaled(int full, int least) {
        return Math.toIntExact(Math.max(least, Math.round(full * settings.scale())));
    }

    /** Whether peers are to be measured, for a row that runs one outside a JVM. */
    public boolean hasPeers() {
        return settings.peers();
    }

    /** The column manifests of the wide table. */
    public int columns() {
        return settings.columns();
    }

    /** The columns of the corpus that were asked for, if any. */
    public List<CorpusColumn> corpusColumns() {
        return settings.corpusColumns();
    }

    /** Where to draw the chart, if anywhere. */
    public Optional<Path> chart() {
        return Optional.ofNullable(settings.chart());
    }

    /** Throws unless the disk has room for so many more bytes. */
    public void requireDisk(long bytes) {
        Disk.require("The row", bytes, settings.directory());
    }

    public TableOptions tableOptions() {
        return settings.tableOptions();
    }

    /** An absolute path at which nothing exists yet. Whatever is put there is deleted when the row ends. */
    public String scratch() {
        return newPath("row");
    }

    /** Makes something at a new path the first time that the run asks for it. Later rows find it in the page cache. */
    @SuppressWarnings("unchecked") // A key is always used with one type.
    public <T> T shared(String key, Function<String, T> make) {
        boolean first = usedByRow.add(key);
        Shared made = shared.get(key);
        if (made == null) {
            String location = newPath("shared");
            made = new Shared(location, make.apply(location));
            shared.put(key, made);
        } else if (first) {
            Disk.warm(Path.of(made.location()));
        }
        return (T) made.value();
    }

    /** Whether a row has already asked for something {@link #shared}. */
    public boolean hasShared(String key) {
        return shared.containsKey(key);
    }

    private synchronized String newPath(String lifetime) {
        if (closed) {
            throw new IllegalStateException("The run has ended.");
        }
        return Disk.makeDirectory(root.resolve(lifetime)).resolve("t" + names++).toString();
    }

    /** Runs a probe in a JVM with this heap, and throws if it fails. */
    public <T> T measure(int heapMib, BenchProbe<T> probe) {
        if (!settings.fork()) {
            return runHere(probe);
        }
        Disk.sync();
        return start(heapMib, probe).outcome().require();
    }

    /** The same for set-up, which need not wait for a quiet disk, and gets the collector with the most throughput. */
    public <T> T prepare(int heapMib, BenchProbe<T> probe) {
        return settings.fork()
                ? start(PREPARING, heapMib, LIMIT_SECONDS, probe).outcome().require()
                : runHere(probe);
    }

    private static <T> T runHere(BenchProbe<T> probe) {
        try {
            return probe.run();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs a probe of Lance or Iceberg in a heap of 4 GiB, and ends it if one timed step exceeds the limit. */
    public <T> Measured<T> peer(int limitSeconds, BenchProbe<T> probe) {
        if (!settings.peers()) {
            return Measured.missing("not run");
        }
        Disk.sync();
        return start(settings.jvmOptions(), PEER_HEAP_MIB, limitSeconds, probe).outcome();
    }

    /** Measures a peer that runs outside a JVM, unless peers are left out. */
    public <T> Measured<T> peer(Supplier<T> measurement) {
        return settings.peers() ? Measured.of(measurement.get()) : Measured.missing("not run");
    }

    /** Starts a probe in a JVM that runs beside others, until it returns or the row ends. */
    public <T> ProbeJvm<T> start(int heapMib, BenchProbe<T> probe) {
        return start(settings.jvmOptions(), heapMib, LIMIT_SECONDS, probe);
    }

    private synchronized <T> ProbeJvm<T> start(
            List<String> jvmOptions, int heapMib, int limitSeconds, BenchProbe<T> probe) {
        List<String> options = new ArrayList<>(jvmOptions);
        options.add("-Xmx" + heapMib + "m");
        ProbeJvm<T> child = new ProbeJvm<>(Path.of(scratch()), options, limitSeconds, probe);
        children.add(child);
        return child;
    }

    synchronized boolean isClosed() {
        return closed;
    }

    synchronized void endRow() {
        children.forEach(ProbeJvm::kill);
        children.clear();
        usedByRow.clear();
        Disk.delete(root.resolve("row"));
    }

    @Override
    public synchronized void close() {
        closed = true;
        endRow();
        Disk.delete(root);
    }
}
