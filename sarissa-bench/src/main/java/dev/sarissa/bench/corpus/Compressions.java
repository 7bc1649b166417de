package dev.sarissa.bench.corpus;

import dev.sarissa.ImportOptions;
import dev.sarissa.Session;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.types.Batches;
import dev.sarissa.types.Casts;
import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** What the writer's choice of compression costs and saves: Sarissa's own files, beside Lance 2.1 files with zstd. */
final class Compressions {
    private static final Map<String, String> ZSTD = Map.of("lance-encoding:compression", "zstd");

    private Compressions() {}

    private record Stored(long bytes, double scanSeconds) implements Serializable {
        @Override
        public String toString() {
            return "%s; scan %s".formatted(Text.bytes((double) bytes), Text.seconds(scanSeconds));
        }
    }

    static List<Line> run(Bench bench) {
        String tables = LocalReads.tables(bench);
        List<CorpusSample> samples = CorpusSample.ofEachColumn(bench);
        String folder = bench.scratch();
        int runs = bench.scaled(5, 1);
        return bench.measure(Both.HEAP_MIB, () -> {
            List<Line> lines = new ArrayList<>();
            for (CorpusSample sample : samples) {
                String own = Side.SARISSA.location(tables, sample.name());
                String dataset = Side.LANCE.location(folder, sample.name());
                String imported = Side.SARISSA.location(folder, sample.name());
                writeWithZstd(sample, dataset, imported);
                Stored plain = new Stored(Disk.size(own), scan(sample, own, runs));
                Stored zstd = new Stored(Disk.size(dataset), scan(sample, imported, runs));
                lines.add(new Line("size and scan of " + sample)
                        .figure("With zstd", zstd)
                        .sarissa(plain)
                        .ratio("zstd has %s the bytes, and takes %s the time"
                                .formatted(
                                        Text.times((double) zstd.bytes() / plain.bytes()),
                                        Text.times(zstd.scanSeconds() / plain.scanSeconds()))));
                Disk.delete(Path.of(dataset));
            }
            return lines;
        });
    }

    private static double scan(CorpusSample sample, String location, int runs) throws IOException {
        try (Client client = Side.SARISSA.local()) {
            Client.Read scan = sample.fastestScan(client.open(location), runs);
            Stopwatch clock = new Stopwatch();
            for (int run = 0; run < runs; run++) {
                clock.run(() -> CorpusSample.drain(scan, sample.rows()));
            }
            return clock.median();
        }
    }

    private static void writeWithZstd(CorpusSample sample, String dataset, String imported) throws IOException {
        try (Session session = Session.create();
                ArrowReader rows = sample.read(session.allocator());
                ArrowReader marked = new Marked(rows, session.allocator())) {
            LanceTable.write(dataset, marked, session.allocator());
            session.importTable(imported, dataset, ImportOptions.defaults());
        }
    }

    /** The same rows, under fields that ask for zstd. */
    private static final class Marked extends KnownSchemaReader {
        private final ArrowReader rows;

        Marked(ArrowReader rows, BufferAllocator allocator) {
            super(allocator, new Schema(mark(Batches.schema(rows).getFields())));
            this.rows = rows;
        }

        private static List<Field> mark(List<Field> fields) {
            return fields.stream()
                    .map(field -> new Field(
                            field.getName(),
                            new FieldType(field.isNullable(), field.getType(), null, ZSTD),
                            mark(field.getChildren())))
                    .toList();
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            boolean loaded = rows.loadNextBatch();
            if (loaded) {
                Casts.share(
                        rows.getVectorSchemaRoot().getVector(0),
                        getVectorSchemaRoot().getVector(0));
                getVectorSchemaRoot().setRowCount(rows.getVectorSchemaRoot().getRowCount());
            }
            return loaded;
        }
    }
}
