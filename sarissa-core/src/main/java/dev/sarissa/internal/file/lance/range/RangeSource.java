package dev.sarissa.internal.file.lance.range;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.object.MalformedException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A file whose bytes can be fetched and checked. It holds nothing open, and is thread-safe.
 *
 * @param checksums null only for a file that has none
 * @param held the file's last bytes, which the caller has checked; they are served from memory
 * @param local the file, if it is read straight from a directory
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
public record RangeSource(
        StoredFile file,
        @Nullable BlockChecksums checksums,
        byte[] held,
        Executor executor,
        @Nullable Path local) {
    /** The most requests that one fetch has in flight. The session's threads bound those of all fetches together. */
    static final int REQUESTS_MAX = 128;

    public RangeSource(StoredFile file, @Nullable BlockChecksums checksums, byte[] held, Executor executor) {
        this(
                file,
                checksums,
                held,
                executor,
                file.store() instanceof LocalStore directory && held.length < file.bytes()
                        ? directory.resolve(file.path())
                        : null);
    }

    /** The same file with more of its end in memory. Unless all of it is, that part starts at the edge of a block. */
    public RangeSource holding(long offset) {
        long start = BlockChecksums.blockStart(Math.max(0, offset));
        if (start >= tailStart()) {
            return this;
        }
        Ranges wanted = Ranges.range(start, tailStart());
        try (FileBytes bytes = local != null
                ? new LocalBytes(this, local, wanted)
                : new FetchedBytes(this, wanted, FetchedBytes.parts(wanted, bodyBytes()))) {
            return new RangeSource(file, checksums, bytes.copy(start, file.bytes() - start), executor, local);
        }
    }

    public long tailStart() {
        return file.bytes() - held.length;
    }

    /** The bytes from {@link #tailStart} on. They must not be changed. */
    public ByteBuffer tail() {
        return ByteBuffer.wrap(held).order(LITTLE_ENDIAN);
    }

    /** How many of the file's first bytes can be fetched. A table of checksums may lie between them and the tail. */
    long bodyBytes() {
        return checksums == null ? tailStart() : Math.min(checksums.coveredBytes(), tailStart());
    }

    static void checkHolds(long fileBytes, long offset, long length) {
        if (offset < 0 || length < 0 || length > fileBytes - offset) {
            throw new MalformedException("a buffer lies outside it");
        }
    }

    BlockChecksums.@Nullable Checker checker() {
        return checksums == null ? null : checksums.checker(file);
    }

    /** Lends ranges to a use. Those of a local file pass through a small window, and any others are held whole. */
    void fetch(Ranges wanted, ByteBudget budget, Consumer<FileBytes> use) {
        if (local != null) {
            try (FileBytes bytes = new LocalBytes(this, local, wanted)) {
                use.accept(bytes);
            }
        } else {
            Ranges parts = FetchedBytes.parts(wanted, bodyBytes());
            budget.checkFetch(parts.total());
            FetchRoom.hold(parts.total(), () -> {
                try (FileBytes bytes = new FetchedBytes(this, wanted, parts)) {
                    use.accept(bytes);
                }
            });
        }
    }
}
