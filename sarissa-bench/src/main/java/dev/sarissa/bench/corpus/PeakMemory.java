package dev.sarissa.bench.corpus;

import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Text;
import java.nio.file.Path;
import java.util.List;

/** The resident memory of a scan and of a backfill, and of the same on ten times the rows. */
final class PeakMemory {
    private static final int HEAP_MIB = 256;

    private PeakMemory() {}

    private record Peaks(Both<Long> scan, Both<Long> backfill) {}

    static List<Line> run(Bench bench) {
        int rows = CorpusSample.ofEachColumn(bench).stream()
                        .mapToInt(CorpusSample::rows)
                        .min()
                        .orElseThrow()
                / 2;
        CorpusSample sample = new CorpusSample(CorpusSample.corpus(bench), CorpusSample.chosen(bench), rows);
        Peaks small = measure(bench, sample);
        Peaks large = measure(bench, new CorpusSample(sample.corpus(), sample.columns(), 10 * rows));
        return List.of(
                line(
                        "peak memory of a scan of %s, and of ten times as many".formatted(sample),
                        small.scan(),
                        large.scan()),
                line("the same of a backfill that copies those columns", small.backfill(), large.backfill()));
    }

    private static Line line(String work, Both<Long> small, Both<Long> large) {
        double growth = (double) large.sarissa() / small.sarissa();
        return new Line(work)
                .lance(small.lance().then(first -> large.lance().map(second -> text(first, second))))
                .sarissa(text(small.sarissa(), large.sarissa()))
                .ratio(Text.times(growth) + " the memory")
                .target("≤ 1.2× the memory", growth <= 1.2);
    }

    private static String text(long small, long large) {
        return Text.bytes((double) small) + "; " + Text.bytes((double) large);
    }

    /** The values are checked once the peak is read. Those of the copies show that the inputs were read right too. */
    private static Peaks measure(Bench bench, CorpusSample sample) {
        String folder = bench.scratch();
        Both.prepare(bench, side -> {
            try (Client client = side.local()) {
                sample.write(client, side.location(folder, "rows"));
            }
            return true;
        });
        Both<Long> scan = Both.measure(bench, HEAP_MIB, side -> {
            try (Client client = side.local()) {
                CorpusSample.drain(client.open(side.location(folder, "rows")).scan(sample.names()), sample.rows());
                return peak();
            }
        });
        Both<Long> backfill = Both.measure(bench, HEAP_MIB, side -> {
            String location = side.location(folder, "rows");
            try (Client client = side.local()) {
                client.open(location).backfill(sample.names());
                long peak = peak();
                sample.checkScan(client.open(location)
                        .scan(sample.names().stream().map(Client::copyOf).toList()));
                return peak;
            } finally {
                Disk.delete(Path.of(location));
            }
        });
        return new Peaks(scan, backfill);
    }

    private static long peak() {
        return Host.peakBytes(ProcessHandle.current().pid())
                .orElseThrow(() -> new IllegalStateException("This system does not tell a process's peak memory."));
    }
}
