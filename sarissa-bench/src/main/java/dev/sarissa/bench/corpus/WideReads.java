package dev.sarissa.bench.corpus;

import dev.sarissa.bench.corpus.Client.Handle;
import dev.sarissa.bench.fixture.DelayingProxy;
import dev.sarissa.bench.fixture.Server;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The bytes that a scan and a compaction read of a table with 1,000 columns of random integers. */
final class WideReads {
    private static final int FRAGMENTS = 4;
    private static final List<String> NAMES =
            IntStream.range(0, 1000).mapToObj(i -> "c" + i).toList();
    private static final List<String> WORK =
            List.of("scan, local", "compact, local", "scan, on loopback S3", "compact, on loopback S3");

    private WideReads() {}

    /** {@code bytesReadBack} are those of a new file, which Sarissa reads once more to make its checksums. */
    private record Pass(double seconds, long bytesRead, long bytesReadBack, long fileBytes) implements Serializable {
        double share() {
            return (double) (bytesRead - bytesReadBack) / fileBytes;
        }

        @Override
        public String toString() {
            return "reads %s of %s%s in %s"
                    .formatted(
                            Text.bytes((double) (bytesRead - bytesReadBack)),
                            Text.bytes((double) fileBytes),
                            bytesReadBack == 0
                                    ? ""
                                    : ", and its new file of " + Text.bytes((double) bytesReadBack) + ",",
                            Text.seconds(seconds));
        }
    }

    static List<Line> run(Bench bench) {
        int rows = bench.scaled(6000, 10);
        String folder = bench.scratch();
        try (Server server = Server.s3()) {
            int port = server.port();
            Both<List<Pass>> passes = Both.measure(bench, side -> measure(side, folder, port, rows));
            return IntStream.range(0, WORK.size())
                    .mapToObj(i -> line(WORK.get(i), rows, passes.map(all -> all.get(i))))
                    .toList();
        }
    }

    private static Line line(String work, int rows, Both<Pass> pass) {
        return pass.line("1,000 columns, %d fragments of %s rows: %s".formatted(FRAGMENTS, Text.number(rows), work))
                .ratio(Text.times(pass.sarissa().share()) + " the files")
                .target("≤ 1.2× the files", pass.sarissa().share() <= 1.2);
    }

    /** A tiny table comes first, since loading classes and libraries counts as reading. */
    private static List<Pass> measure(Side side, String folder, int port, int rows) throws IOException {
        String tiny = side.location(folder, "tiny");
        write(side::local, tiny, 10);
        passes(side::local, tiny, 10, Host::bytesRead, 0);

        String local = side.location(folder, "wide");
        write(side::local, local, rows);
        long fileBytes = Disk.size(local);
        List<Pass> all = new ArrayList<>(passes(side::local, local, rows, Host::bytesRead, fileBytes));
        if (side == Side.SARISSA) {
            Pass compaction = all.remove(1);
            all.add(new Pass(compaction.seconds(), compaction.bytesRead(), Disk.size(local) - fileBytes, fileBytes));
        }

        String remote = side.location("s3://tables", "wide");
        write(() -> side.onS3(port), remote, rows);
        try (DelayingProxy proxy = new DelayingProxy(port, Duration.ZERO)) {
            AtomicLong fetched = new AtomicLong();
            LongSupplier counter = () -> fetched.addAndGet(proxy.drain().bytes());
            all.addAll(passes(() -> side.onS3(proxy.port()), remote, rows, counter, fileBytes));
        }
        return all;
    }

    /** Scans, and then compacts, each in a new client. The values are checked after each. */
    private static List<Pass> passes(
            Supplier<Client> clients, String location, int rows, LongSupplier bytesRead, long fileBytes)
            throws IOException {
        List<Pass> passes = new ArrayList<>();
        for (boolean compact : List.of(false, true)) {
            try (Client client = clients.get()) {
                Stopwatch clock = new Stopwatch();
                long before = bytesRead.getAsLong();
                Handle table = client.open(location);
                clock.run(
                        compact
                                ? () -> Check.equal("Fragments", table.compact(), 1)
                                : () -> CorpusSample.drain(table.scan(), (long) FRAGMENTS * rows));
                Pass pass = new Pass(clock.total(), bytesRead.getAsLong() - before, 0, fileBytes);
                Check.that(pass.bytesRead() >= 4L * NAMES.size() * FRAGMENTS * rows * 0.9, "Reads went uncounted");
                passes.add(pass);
                check(client.open(location), FRAGMENTS * rows);
            }
        }
        return passes;
    }

    private static int value(int column, int row) {
        return new SplittableRandom((long) column << 32 | row).nextInt();
    }

    private static void check(Handle table, int rows) throws IOException {
        int first = 0;
        try (ArrowReader reader = table.scan().start()) {
            while (reader.loadNextBatch()) {
                VectorSchemaRoot batch = reader.getVectorSchemaRoot();
                for (int column = 0; column < NAMES.size(); column++) {
                    IntVector vector = (IntVector) batch.getVector(column);
                    for (int row = 0; row < batch.getRowCount(); row++) {
                        Check.equal("A value", vector.get(row), value(column, first + row));
                    }
                }
                first += batch.getRowCount();
            }
        }
        Check.equal("Rows", first, rows);
    }

    private static void write(Supplier<Client> clients, String location, int rowsPerFragment) throws IOException {
        try (Client client = clients.get();
                ArrowReader rows = new WideRows(client.allocator(), rowsPerFragment)) {
            client.create(location, rows, rowsPerFragment);
        }
    }

    /** A batch for each fragment. */
    private static final class WideRows extends KnownSchemaReader {
        private final int rows;
        private int first;

        WideRows(BufferAllocator allocator, int rows) {
            super(
                    allocator,
                    new Schema(NAMES.stream()
                            .map(name -> Field.nullable(name, new ArrowType.Int(32, true)))
                            .toList()));
            this.rows = rows;
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            if (first == FRAGMENTS * rows) {
                return false;
            }
            VectorSchemaRoot batch = getVectorSchemaRoot();
            for (int column = 0; column < NAMES.size(); column++) {
                IntVector vector = (IntVector) batch.getVector(column);
                vector.allocateNew(rows);
                for (int row = 0; row < rows; row++) {
                    vector.set(row, value(column, first + row));
                }
            }
            batch.setRowCount(rows);
            first += rows;
            return true;
        }
    }
}
