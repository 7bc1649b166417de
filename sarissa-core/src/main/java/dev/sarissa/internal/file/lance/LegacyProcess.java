package dev.sarissa.internal.file.lance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Scanner;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.Field;
import org.lance.Dataset;
import org.lance.ReadOptions;

/**
 * The process behind a {@link LegacyDataset}. Each line of its input is a row address and a count. It writes those rows
 * to a file as an Arrow stream, and prints {@value #DONE}. It ends with its input, or at the first failure.
 *
 * <p>Rows are taken range by range, because Lance's class for a whole scan needs a further library of 78 MB.
 */
final class LegacyProcess {
    static final String DONE = "rows written";

    private LegacyProcess() {}

    /** The arguments are the dataset's directory, and the file for the rows. */
    public static void main(String[] arguments) {
        try (BufferAllocator allocator = new RootAllocator()) {
            NativeLibraries.loadLance();
            serve(arguments[0], Path.of(arguments[1]), allocator);
        } catch (Exception e) {
            System.err.println(Objects.requireNonNullElse(e.getMessage(), e.toString()));
            System.exit(1);
        }
    }

    private static void serve(String directory, Path file, BufferAllocator allocator) throws IOException {
        ReadOptions uncached =
                new ReadOptions.Builder().setMetadataCacheSizeBytes(0).build();
        try (Dataset dataset = Dataset.open()
                        .allocator(allocator)
                        .uri(directory)
                        .readOptions(uncached)
                        .build();
                Scanner requests = new Scanner(System.in, UTF_8)) {
            List<String> columns =
                    dataset.getSchema().getFields().stream().map(Field::getName).toList();
            while (requests.hasNext()) {
                long first = Long.parseLong(requests.next());
                List<Long> addresses = LongStream.range(first, first + Long.parseLong(requests.next()))
                        .boxed()
                        .toList();
                try (ArrowReader rows = dataset.takeRows(addresses, columns);
                        OutputStream out = Files.newOutputStream(file);
                        ArrowStreamWriter writer = new ArrowStreamWriter(rows.getVectorSchemaRoot(), rows, out)) {
                    while (rows.loadNextBatch()) {
                        writer.writeBatch();
                    }
                }
                System.out.println(DONE);
            }
        }
    }
}
