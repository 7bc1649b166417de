package dev.sarissa.bench.corpus;

import dev.sarissa.bench.harness.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.compaction.CompactionOptions;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;
import org.lance.schema.SqlExpressions;

/** Lance's library with its defaults, the version of its files included. */
final class LanceClient implements Client {
    private final BufferAllocator allocator = new RootAllocator();
    private final List<AutoCloseable> opened = new ArrayList<>();
    private final Map<String, String> storage;

    LanceClient(Map<String, String> storage) {
        this.storage = storage;
    }

    @Override
    public BufferAllocator allocator() {
        return allocator;
    }

    @Override
    public void create(String location, ArrowReader rows, int rowsPerFile) {
        Dataset.write()
                .allocator(allocator)
                .reader(rows)
                .uri(location)
                .storageOptions(storage)
                .maxRowsPerFile(rowsPerFile)
                .execute()
                .close();
        if (storage.isEmpty()) {
            Disk.syncFiles(Path.of(location));
        }
    }

    @Override
    public Handle open(String location) {
        Dataset dataset = Dataset.open()
                .allocator(allocator)
                .uri(location)
                .readOptions(
                        new ReadOptions.Builder().setStorageOptions(storage).build())
                .build();
        opened.add(dataset);
        return new Handle() {
            @Override
            public Read scan() {
                return scan(new ScanOptions.Builder());
            }

            @Override
            public Read scan(List<String> columns) {
                return scan(new ScanOptions.Builder().columns(columns));
            }

            /** Its default of 8,192 rows makes very large batches of wide values, so its users set a smaller one. */
            @Override
            public List<Read> scans(List<String> columns) {
                return List.of(
                        scan(columns),
                        scan(new ScanOptions.Builder().columns(columns).batchSize(1024)),
                        scan(new ScanOptions.Builder().columns(columns).batchSize(128)));
            }

            private Read scan(ScanOptions.Builder options) {
                LanceScanner scanner = dataset.newScan(options.build());
                opened.add(0, scanner);
                return scanner::scanBatches;
            }

            @Override
            public Read take(String column, long[] positions) {
                List<Long> boxed = Arrays.stream(positions).boxed().toList();
                return () -> dataset.take(boxed, List.of(column));
            }

            @Override
            public void backfill(List<String> columns) {
                SqlExpressions.Builder copies = new SqlExpressions.Builder();
                columns.forEach(column -> copies.withExpression(Client.copyOf(column), column));
                dataset.addColumns(copies.build(), Optional.empty());
            }

            @Override
            public long compact() {
                dataset.compact(CompactionOptions.builder().build());
                dataset.checkoutLatest();
                return dataset.getFragments().size();
            }
        };
    }

    @Override
    public void close() {
        try {
            for (AutoCloseable each : opened) {
                each.close();
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        allocator.close();
    }
}
