package dev.sarissa.internal.interchange;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.sarissa.Session;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceManifest;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.types.KnownSchemaReader;
import dev.sarissa.types.RowCopier;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.lance.Dataset;
import org.lance.WriteDatasetBuilder;
import org.lance.WriteParams;
import org.lance.cleanup.CleanupPolicy;
import org.lance.ipc.LanceScanner;

/** Lance's own dataset layer, and a session to compare it with. */
final class Stock implements AfterEachCallback {
    final Session session = Session.create();

    private final BufferAllocator allocator = new RootAllocator();
    private final List<Dataset> opened = new ArrayList<>();

    Dataset open(Path location) {
        return keep(Dataset.open().allocator(allocator).uri(location.toString()).build());
    }

    Dataset keep(Dataset dataset) {
        opened.add(dataset);
        return dataset;
    }

    /** Writes a batch, which it closes, in files of 20 rows unless the settings say otherwise. */
    Dataset write(Path location, VectorSchemaRoot batch, UnaryOperator<WriteDatasetBuilder> settings) {
        try (ArrowReader rows = new OneBatch(batch)) {
            return keep(settings.apply(Dataset.write()
                            .allocator(allocator)
                            .uri(location.toString())
                            .reader(rows)
                            .maxRowsPerFile(20))
                    .execute());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Dataset append(Path location, VectorSchemaRoot batch) {
        return write(location, batch, settings -> settings.mode(WriteParams.WriteMode.APPEND));
    }

    /** Adds columns from a batch, which it closes, with a value for each row that is not deleted. */
    void addColumns(Dataset dataset, VectorSchemaRoot batch) {
        try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
            Data.exportArrayStream(allocator, new OneBatch(batch), stream);
            dataset.addColumns(stream, Optional.empty());
        }
    }

    VectorSchemaRoot longs(int rows, String... names) {
        return Longs.batch(allocator, rows, row -> (long) row, names);
    }

    /** Random rows, with a first column {@code id} that counts from a number. Nothing lies beneath their nulls. */
    VectorSchemaRoot random(long seed, List<Field> fields, long firstId, int rows) {
        List<Field> all =
                Stream.concat(Stream.of(Longs.field("id")), fields.stream()).toList();
        VectorSchemaRoot batch = random(seed, all, rows);
        for (int row = 0; row < rows; row++) {
            ((BigIntVector) batch.getVector(0)).set(row, firstId + row);
        }
        return batch;
    }

    VectorSchemaRoot random(long seed, List<Field> fields, int rows) {
        try (VectorSchemaRoot rough = new RandomBatches(seed).next(fields, rows, allocator)) {
            VectorSchemaRoot batch = RowCopier.newBatch(rough.getSchema(), allocator);
            RowCopier.copy(rough, 0, rows, batch, 0);
            batch.setRowCount(rows);
            return batch;
        }
    }

    Table create(Path location, VectorSchemaRoot batch, int rowsPerFragment) throws IOException {
        try (ArrowReader rows = Longs.reader(batch, session.allocator())) {
            return session.createTable(
                    location.toString(),
                    rows,
                    TableOptions.defaults(),
                    WriteOptions.defaults().withRowsPerFragment(rowsPerFragment));
        }
    }

    static List<List<Object>> rows(Dataset dataset) {
        try (LanceScanner scanner = dataset.newScan()) {
            return RandomBatches.rows(scanner.scanBatches());
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static List<List<Object>> rows(Snapshot snapshot) {
        return Longs.exactRows(snapshot.scan());
    }

    /** A message of one numeric field. */
    static ByteString number(int field, long value) {
        return UnknownFieldSet.newBuilder()
                .mergeVarintField(field, Math.toIntExact(value))
                .build()
                .toByteString();
    }

    /** Appends fields to each manifest of a dataset. A number replaces the one that is there, and a message is added. */
    static void amendManifests(Path location, LanceManifest.Builder more) throws IOException {
        try (Stream<Path> files = Files.list(location.resolve(ManifestFile.DIRECTORY))) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".manifest")).toList()) {
                ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
                int position = (int) bytes.getLong(bytes.limit() - 2 * Long.BYTES);
                ByteString manifest =
                        ByteString.copyFrom(bytes.array(), position + Integer.BYTES, bytes.getInt(position));
                Files.write(
                        file,
                        ManifestFile.seal(
                                Arrays.copyOf(bytes.array(), position),
                                manifest.concat(more.build().toByteString())));
            }
        }
    }

    /** Lance 7 decodes files of several versions, but refuses the flag that says that a dataset has them. */
    Dataset openMixed(Path location) throws IOException {
        long flags = ReaderFlags.DELETIONS | ReaderFlags.BASES;
        amendManifests(
                location, LanceManifest.newBuilder().setReaderFlags(flags).setWriterFlags(flags));
        return open(location);
    }

    /** Lance's most thorough cleanup, which returns how many versions it removed. */
    static long cleanUp(Dataset dataset) {
        return dataset.cleanupWithPolicy(CleanupPolicy.builder()
                        .withBeforeVersion(dataset.version())
                        .withDeleteUnverified(true)
                        .withErrorIfTaggedOldVersions(false)
                        .build())
                .getOldVersions();
    }

    /** Keeps a batch's buffers as they are. Those of an IPC stream may not be aligned as Lance needs. */
    private final class OneBatch extends KnownSchemaReader {
        private final VectorSchemaRoot batch;
        private boolean loaded;

        OneBatch(VectorSchemaRoot batch) {
            super(Stock.this.allocator, batch.getSchema());
            this.batch = batch;
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            if (loaded) {
                return false;
            }
            loaded = true;
            ensureInitialized();
            loadRecordBatch(new VectorUnloader(batch).getRecordBatch());
            return true;
        }

        @Override
        protected void closeReadSource() {
            batch.close();
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        opened.forEach(Dataset::close);
        session.close();
        allocator.close();
    }
}
