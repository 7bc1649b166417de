package dev.sarissa.bench.corpus;

import dev.sarissa.bench.fixture.LanceDb;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Text;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.duckdb.DuckDBConnection;

/** What each column takes on disk, beside Lance, LanceDB, Parquet with zstd, and plain Arrow. */
final class Sizes {
    private Sizes() {}

    static List<Line> run(Bench bench) {
        String tables = LocalReads.tables(bench);
        List<CorpusSample> samples = CorpusSample.ofEachColumn(bench);
        String folder = Disk.makeDirectory(Path.of(bench.scratch())).toString();
        List<Long> arrow = bench.prepare(Both.HEAP_MIB, () -> {
            List<Long> bytes = new ArrayList<>();
            for (CorpusSample sample : samples) {
                bytes.add(writeArrow(sample, arrowFile(folder, sample)));
            }
            return bytes;
        });
        Measured<List<Long>> parquet = bench.peer(120, () -> {
            List<Long> bytes = new ArrayList<>();
            for (CorpusSample sample : samples) {
                bytes.add(writeParquet(arrowFile(folder, sample), sample.rows()));
            }
            return bytes;
        });
        List<Line> lines = new ArrayList<>();
        for (CorpusSample sample : samples) {
            Measured<Long> inParquet = parquet.map(all -> all.get(lines.size()));
            Optional<Long> inLanceDb = bench.hasPeers()
                    ? Optional.of(writeLanceDb(arrowFile(folder, sample), sample.rows()))
                    : Optional.empty();
            String dataset = Side.LANCE.location(tables, sample.name());
            long own = Disk.size(Side.SARISSA.location(tables, sample.name()));
            Line line = new Line("size on disk of " + sample)
                    .figure("Arrow", text(arrow.get(lines.size())))
                    .figure("Parquet, zstd", inParquet.map(Sizes::text))
                    .figure("LanceDB", inLanceDb.map(Sizes::text).orElse("not run"))
                    .lance(Files.exists(Path.of(dataset)) ? text(Disk.size(dataset)) : "not run")
                    .sarissa(text(own));
            Optional.ofNullable(inParquet.value())
                    .ifPresent(bytes -> line.ratio(Text.times((double) own / bytes) + " Parquet's"));
            inLanceDb.ifPresent(bytes -> line.ratio(Text.times((double) own / bytes) + " LanceDB's"));
            lines.add(line);
        }
        return lines;
    }

    private static String text(long bytes) {
        return Text.bytes((double) bytes);
    }

    private static Path arrowFile(String folder, CorpusSample sample) {
        return Path.of(folder, sample.name() + ".arrows");
    }

    private static long writeArrow(CorpusSample sample, Path file) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader rows = sample.read(allocator);
                FileChannel out = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
                ArrowStreamWriter writer = new ArrowStreamWriter(rows.getVectorSchemaRoot(), null, out)) {
            while (rows.loadNextBatch()) {
                writer.writeBatch();
            }
        }
        return Files.size(file);
    }

    private static long writeParquet(Path arrow, int rows) throws IOException, SQLException {
        Path file = Path.of(arrow + ".parquet");
        Properties offline = new Properties();
        offline.setProperty("autoinstall_known_extensions", "false");
        offline.setProperty("autoload_known_extensions", "false");
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader input = new ArrowStreamReader(FileChannel.open(arrow), allocator);
                ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator);
                DuckDBConnection duck = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:", offline);
                Statement statement = duck.createStatement()) {
            Data.exportArrayStream(allocator, input, stream);
            duck.registerArrowStream("source", stream);
            String copy = "COPY (FROM source) TO '%s' (FORMAT parquet, COMPRESSION zstd)";
            Check.equal(
                    "Rows",
                    statement.executeUpdate(copy.formatted(file.toString().replace("'", "''"))),
                    rows);
        }
        return Files.size(file);
    }

    private static long writeLanceDb(Path arrow, int rows) {
        String database = arrow + ".lancedb";
        Check.equal("Rows", Long.parseLong(LanceDb.run("write.cjs", arrow, database)), rows);
        return Disk.size(database);
    }
}
