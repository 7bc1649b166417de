package dev.sarissa.bench.corpus;

import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writing one column at a time from memory, until it is durable. */
final class Appends {
    private Appends() {}

    static List<Line> run(Bench bench) {
        List<CorpusSample> samples = CorpusSample.ofEachColumn(bench);
        int runs = bench.scaled(7, 1);
        String folder = bench.scratch();
        Both<List<Double>> seconds = Both.measure(bench, side -> {
            List<Double> all = new ArrayList<>();
            for (CorpusSample sample : samples) {
                all.add(time(side, sample, folder, runs));
            }
            return all;
        });
        return IntStream.range(0, samples.size())
                .mapToObj(i -> Both.race("append " + samples.get(i) + ", synced", seconds.map(all -> all.get(i)), 0.9))
                .toList();
    }

    /** One more write comes first. It is checked instead of timed. */
    private static double time(Side side, CorpusSample sample, String folder, int runs) throws IOException {
        Stopwatch clock = new Stopwatch();
        try (Client client = side.local();
                Held held = new Held(sample, client.allocator())) {
            for (int run = 0; run <= runs; run++) {
                String location = side.location(folder, sample.name() + run);
                try (ArrowReader input = held.replay()) {
                    (run == 0 ? new Stopwatch() : clock)
                            .run(() -> client.create(location, input, Client.ROWS_PER_FILE));
                }
                if (run == 0) {
                    sample.checkScan(client.open(location).scan(sample.names()));
                }
            }
        }
        Disk.delete(Path.of(folder));
        return clock.median();
    }

    /** A sample's batches in memory, so that making them is on no writer's clock. */
    private static final class Held implements AutoCloseable {
        private final List<ArrowRecordBatch> batches = new ArrayList<>();
        private final BufferAllocator memory;
        private final Schema schema;

        Held(CorpusSample sample, BufferAllocator memory) throws IOException {
            this.memory = memory;
            try (ArrowReader rows = sample.read(memory)) {
                schema = rows.getVectorSchemaRoot().getSchema();
                while (rows.loadNextBatch()) {
                    batches.add(new VectorUnloader(rows.getVectorSchemaRoot()).getRecordBatch());
                }
            }
        }

        ArrowReader replay() {
            Iterator<ArrowRecordBatch> rest = batches.iterator();
            return new KnownSchemaReader(memory, schema) {
                @Override
                public boolean loadNextBatch() throws IOException {
                    if (!rest.hasNext()) {
                        return false;
                    }
                    new VectorLoader(getVectorSchemaRoot()).load(rest.next());
                    return true;
                }
            };
        }

        @Override
        public void close() {
            batches.forEach(ArrowRecordBatch::close);
        }
    }
}
