package dev.sarissa.internal.file.lance;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.Checksums;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.page.SidecarUse;
import dev.sarissa.internal.file.lance.range.BlockChecksums;
import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.internal.storage.runtime.Workers;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each kind of data file a source of checked bytes, and checks files as a whole. It is thread-safe. */
final class FileChecks {
    private static final Logger LOG = LoggerFactory.getLogger(FileChecks.class);

    /** Up to this size, one request for all of a distant file beats several in sequence for a part of it. */
    private static final int DISTANT_WHOLE_BYTES_MAX = 256 << 10;

    /** The tables that stand in for those that old files lack describe a thousand times this. */
    private static final long COMPUTED_BYTES_MIN = 64 << 20;

    /** The x of the first version 2.x that has sidecar files. */
    private static final int SIDECARS_MINOR_VERSION = 2;

    /** How many sidecar files are read whole at once, from a distant store. */
    private static final int SIDECARS_AT_ONCE = 8;

    private static final String REPAIR = "Run 'sarissa checksum --repair' on the table.";

    private final ObjectCache cache;
    private final Executor executor;
    private final Supplier<BufferAllocator> allocator;

    private final ComputedTables computed;

    private final AtomicBoolean warned = new AtomicBoolean();

    FileChecks(ObjectCache cache, long cacheBytes, Executor executor, Supplier<BufferAllocator> allocator) {
        this.cache = cache;
        this.executor = executor;
        this.allocator = allocator;
        computed = new ComputedTables(Math.max(COMPUTED_BYTES_MIN, cacheBytes));
    }

    /** A source that holds the file's end. */
    RangeSource open(FileStores stores, DataFile file) {
        StoredFile stored = stores.stored(file);
        boolean isOwn = file.foreign() == null;
        long wholeBytesMax = stores.data().isDistant() ? DISTANT_WHOLE_BYTES_MAX : file.tailBytes();
        if (isOwn && file.bytes() <= Math.max(wholeBytesMax, file.tailBytes())) {
            List<byte[]> content = new ArrayList<>(1);
            Checksums.readChecked(stores.data(), file, executor, content::add);
            if (content.size() == 1) {
                return new RangeSource(stored, null, content.get(0), executor);
            }
        }
        if (file.blocks() == DataFile.Blocks.INSIDE) {
            return withChecksumsInside(stored, file);
        }
        BlockChecksums checksums = file.blocks() == DataFile.Blocks.BESIDE
                ? BlockChecksums.beside(file.bytes(), tableFile(stores, file.checksumsPath(), file.bytes()), cache)
                : isOwn ? BlockChecksums.held(file.bytes(), computedTable(stores, file)) : null;
        RangeSource source = new RangeSource(stored, checksums, new byte[0], executor);
        if (checksums != null) {
            return source.holding(file.bytes() - file.tailBytes());
        }
        // With no checksum to tell that this is the file that was imported, its size has to.
        List<Supplier<RangeSource>> requests = List.of(
                () -> {
                    stored.checkSize();
                    return source;
                },
                () -> source.holding(file.bytes() - file.tailBytes()));
        return Parallel.map(stores.data().isDistant() ? executor : Runnable::run, requests, Supplier::get)
                .get(1);
    }

    /** What a file's source holds beside its tail. */
    static long heldBytes(DataFile file) {
        return file.foreign() == null && file.lacksBlockChecksums() ? BlockChecksums.tableBytes(file.bytes()) : 0;
    }

    private RangeSource withChecksumsInside(StoredFile stored, DataFile file) {
        long tailStart = file.bytes() - file.tailBytes();
        byte[] tail = Footer.checkedTail(stored, file);
        long covered = Seal.coveredBytes(tail, file.bytes());
        BlockChecksums checksums = covered < tailStart
                ? BlockChecksums.inside(stored, covered, cache)
                : BlockChecksums.held(covered, Arrays.copyOf(tail, (int) BlockChecksums.tableBytes(covered)));
        return new RangeSource(stored, checksums, tail, executor);
    }

    /** Checks a file that has only a checksum of the whole, and notes those of its blocks for the reads that follow. */
    private byte[] computedTable(FileStores stores, DataFile file) {
        Object key = stores.key(file);
        byte[] table = computed.get(key);
        if (table == null) {
            if (!warned.getAndSet(true)) {
                LOG.warn(
                        "The table at {} has data files without block checksums, so each is read whole before it is"
                                + " used. Run 'sarissa checksum' on the table once to avoid that.",
                        stores.table().location());
            }
            table = table(stores, file);
            computed.put(key, table);
        }
        return table;
    }

    private byte[] table(FileStores stores, DataFile file) {
        BlockChecksums.Builder table = new BlockChecksums.Builder();
        Checksums.readChecked(stores.data(), file, executor, chunk -> table.add(ByteBuffer.wrap(chunk)));
        return table.finish();
    }

    private byte[] table(StoredFile sidecar) {
        BlockChecksums.Builder table = new BlockChecksums.Builder();
        Checksums.readAll(sidecar, executor, chunk -> table.add(ByteBuffer.wrap(chunk)));
        return table.finish();
    }

    /** An imported file's sidecars, which have checksums if it has. */
    SidecarFiles sidecars(FileStores stores, DataFile file) {
        return new SidecarFiles(stores.stored(file), cache, (number, sidecar) -> {
            StoredFile table = tableFile(stores, file.checksumsPath(number), sidecar.bytes());
            BlockChecksums checksums = file.blocks() == DataFile.Blocks.BESIDE
                    ? BlockChecksums.beside(sidecar.bytes(), table, cache)
                    : null;
            return new RangeSource(sidecar, checksums, new byte[0], executor);
        });
    }

    private static boolean mayHaveSidecars(DataFile file) {
        return file.foreign() != null && file.foreign().shape().minorVersion() >= SIDECARS_MINOR_VERSION;
    }

    /** Hands over each sidecar that a file refers to, with the path of its checksums, once its size is checked. */
    private void forEachSidecar(FileStores stores, DataFile file, BiConsumer<StoredFile, String> use) {
        if (!mayHaveSidecars(file)) {
            return;
        }
        DataFile.Shape shape = requireNonNull(file.foreign()).shape();
        SidecarFiles sidecars = sidecars(stores, file);
        List<SidecarUse> uses = OpenFile.naming(
                stores.stored(file),
                () -> new OpenFile(open(stores, file), file.rows(), shape, cache, sidecars)
                        .sidecarUses(allocator.get()));
        Workers.run(
                executor,
                Math.min(uses.size(), stores.data().isDistant() ? SIDECARS_AT_ONCE : 1),
                uses.iterator(),
                each -> use.accept(sidecars.found(each), file.checksumsPath(each.number())));
    }

    /** Checks all that can be. */
    void verify(FileStores stores, DataFile file) {
        if (file.blocks() == DataFile.Blocks.BESIDE) {
            compare(
                    stores.stored(file),
                    recordedTable(stores, file.checksumsPath(), file.bytes()),
                    table(stores, file));
            forEachSidecar(
                    stores,
                    file,
                    (sidecar, path) -> compare(sidecar, recordedTable(stores, path, sidecar.bytes()), table(sidecar)));
        } else if (file.foreign() == null) {
            Checksums.readChecked(stores.data(), file, executor, chunk -> {});
        } else {
            Footer.read(stores.data(), file);
            forEachSidecar(stores, file, (sidecar, path) -> {});
        }
    }

    private static void compare(StoredFile file, byte[] recorded, byte[] found) {
        int word = Arrays.mismatch(recorded, found);
        if (word >= 0) {
            throw file.corrupt("is damaged: its block at byte %d does not match its checksum"
                    .formatted((long) word / Integer.BYTES * BlockChecksums.BLOCK_BYTES));
        }
    }

    /**
     * Stores the tables of a file's sidecars, and then its own. Where one of several is repaired the sound ones stay, since
     * new ones would vouch for any damage that their files have suffered.
     */
    void record(FileStores stores, DataFile file) {
        if (file.foreign() != null) {
            Footer.read(stores.data(), file);
        }
        boolean isKept = mayHaveSidecars(file) && isSound(stores, file.checksumsPath(), file.bytes());
        DataFile readable = mayHaveSidecars(file)
                ? file.withBlocks(isKept ? DataFile.Blocks.BESIDE : DataFile.Blocks.UNCHECKED)
                : file;
        forEachSidecar(stores, readable, (sidecar, path) -> {
            if (!isSound(stores, path, sidecar.bytes())) {
                put(stores, path, table(sidecar));
            }
        });
        if (!isKept) {
            put(stores, file.checksumsPath(), table(stores, file));
        }
    }

    /** A CRC-32C of the table follows it, to tell whether it or its file is damaged. */
    private static void put(FileStores stores, String path, byte[] table) {
        ByteBuffer object = ByteBuffer.allocate(table.length + Integer.BYTES).order(LITTLE_ENDIAN);
        stores.table()
                .put(
                        path,
                        object.put(table).putInt(Checksums.checksum(table, 0)).array());
    }

    private byte[] recordedTable(FileStores stores, String path, long coveredBytes) {
        StoredFile stored = tableFile(stores, path, coveredBytes);
        // The size follows from the file's entry, which may be what is damaged, so nothing is allocated by it.
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Checksums.readAll(stored, executor, bytes::writeBytes);
        ByteBuffer object = ByteBuffer.wrap(bytes.toByteArray()).order(LITTLE_ENDIAN);
        byte[] table = Arrays.copyOf(object.array(), object.capacity() - Integer.BYTES);
        if (object.getInt(table.length) != Checksums.checksum(table, 0)) {
            throw stored.corrupt("is damaged: its bytes do not match its checksum");
        }
        return table;
    }

    /** A block that fails may be sound. This throws if the table beside its file is what is damaged. */
    void blameRecord(FileStores stores, DataFile file) {
        if (file.blocks() == DataFile.Blocks.BESIDE) {
            recordedTable(stores, file.checksumsPath(), file.bytes());
        }
    }

    /** It throws if the file is too damaged to tell its sidecars, or one of them is missing or cut short. */
    boolean hasRecord(FileStores stores, DataFile file) {
        AtomicBoolean isWhole = new AtomicBoolean(isSound(stores, file.checksumsPath(), file.bytes()));
        if (isWhole.get() && mayHaveSidecars(file)) {
            forEachSidecar(stores, file.withBlocks(DataFile.Blocks.BESIDE), (sidecar, path) -> {
                if (!isSound(stores, path, sidecar.bytes())) {
                    isWhole.set(false);
                }
            });
        }
        return isWhole.get();
    }

    private boolean isSound(FileStores stores, String path, long coveredBytes) {
        try {
            recordedTable(stores, path, coveredBytes);
            return true;
        } catch (CorruptTableException e) {
            return false;
        }
    }

    private static StoredFile tableFile(FileStores stores, String path, long coveredBytes) {
        return new StoredFile(
                stores.table(), path, BlockChecksums.tableBytes(coveredBytes) + Integer.BYTES, REPAIR, REPAIR);
    }
}
