package dev.sarissa.internal.data;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.object.ObjectId;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/**
 * Keeps damage in the body of a large file out of new files, whose checksums would vouch for it. An ordinary read checks
 * only such a file's end, because the checksum of the rest takes reading all of it. It is thread-safe.
 */
public final class SourceChecks {
    /** A check reads at most this many times the bytes that its operation takes from the file. */
    private static final int COST_MAX = 4;

    private static final int FILES_MAX = 1024;

    private final DataFiles files;

    /** Many tasks may read one file, such as an update's, and should not each check it. */
    private final Cache<ObjectId, Check> recent = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(FILES_MAX)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();

    public SourceChecks(DataFiles files) {
        this.files = files;
    }

    /**
     * The files for one read whose values will be stored.
     *
     * @param replaced the files that cleanup may delete afterwards, leaving no sign of their damage. They are checked
     *     before they are read; any other is once the read has taken enough from it to justify the cost
     */
    public DataFiles forRead(Predicate<DataFile> replaced) {
        return new CheckedFiles(replaced);
    }

    private final class Check {
        private boolean passed;

        synchronized void run(DataFile file) {
            if (!passed) {
                files.verify(file);
                passed = true;
                recent.put(file.id(), this); // The minute counts from the end of a long check.
            }
        }
    }

    /** What one read has taken from a file. However long the read lasts, it checks the file once. */
    private final class Use {
        private long taken;
        private boolean checked;

        synchronized void take(DataFile file, long bytes) {
            taken += bytes;
            if (!checked && taken >= file.bytes() / COST_MAX) {
                recent.get(file.id(), id -> new Check()).run(file);
                checked = true;
            }
        }
    }

    private final class CheckedFiles extends ForwardingFiles {
        private final Predicate<DataFile> replaced;

        /** Of the large files that were read last. */
        private final Map<ObjectId, Use> uses = new LinkedHashMap<>(16, 0.75f, true);

        CheckedFiles(Predicate<DataFile> replaced) {
            super(files);
            this.replaced = replaced;
        }

        @Override
        public ArrowReader read(
                DataFile file, List<Integer> positions, List<Field> as, RoaringBitmap rows, int batchRows) {
            if (file.foreign() != null || file.bytes() <= Checksums.SMALL_FILE_BYTES) {
                return super.read(file, positions, as, rows, batchRows);
            }
            Use use = use(file);
            use.take(file, replaced.test(file) ? file.bytes() : 0);
            return new WeighedReader(
                    allocator(), super.read(file, positions, as, rows, batchRows), bytes -> use.take(file, bytes));
        }

        private synchronized Use use(DataFile file) {
            Use use = uses.computeIfAbsent(file.id(), id -> new Use());
            if (uses.size() > FILES_MAX) {
                uses.remove(uses.keySet().iterator().next());
            }
            return use;
        }
    }

    /** Reports the size of each batch before it hands it on. */
    private static final class WeighedReader extends ForwardingReader {
        private final LongConsumer sizes;

        WeighedReader(BufferAllocator allocator, ArrowReader batches, LongConsumer sizes) {
            super(allocator, batches);
            this.sizes = sizes;
        }

        @Override
        public boolean loadNextBatch() throws IOException {
            boolean loaded = super.loadNextBatch();
            if (loaded) {
                sizes.accept(getVectorSchemaRoot().getFieldVectors().stream()
                        .mapToLong(ValueVector::getBufferSize)
                        .sum());
            }
            return loaded;
        }
    }
}
