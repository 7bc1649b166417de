package dev.sarissa.internal.file.lance;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.Checksums;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.decode.Sidecars;
import dev.sarissa.internal.file.lance.page.SidecarUse;
import dev.sarissa.internal.file.lance.range.BlockChecksums;
import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.spi.ObjectStore;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a data file of any kind a source of checked bytes, and checks it as a whole.
 *
 * @param table the table's own store, which holds the file too unless that was imported
 */
record CheckedFile(LanceFormat format, ObjectStore table, StoredFile stored, DataFile file) {
    private static final Logger LOG = LoggerFactory.getLogger(CheckedFile.class);

    /** Up to this size, one request for all of a distant file beats several in sequence for a part of it. */
    private static final int DISTANT_WHOLE_BYTES_MAX = 256 << 10;

    /** The x of the first version 2.x that has sidecar files. */
    private static final int SIDECARS_MINOR_VERSION = 2;

    /** How many sidecar files are read whole at once, from a distant store. */
    private static final int SIDECARS_AT_ONCE = 8;

    private static final String REPAIR = "Run 'sarissa checksum --repair' on the table.";

    private record Key(String location, ObjectId id, DataFile.Blocks blocks) {}

    /** What the file is cached by. It changes when the file gets block checksums, so that reads then use them. */
    Object key() {
        return new Key(table.location(), file.id(), file.blocks());
    }

    private CheckedFile with(DataFile.Blocks blocks) {
        return new CheckedFile(format, table, stored, file.withBlocks(blocks));
    }

    OpenFile open() {
        DataFile.Foreign foreign = file.foreign();
        return foreign == null
                ? new OpenFile(source(), file.rows(), null, format.cache(), Sidecars.NONE)
                : new OpenFile(source(), file.rows(), foreign.shape(), format.cache(), new SidecarFiles(this));
    }

    /** A source that holds the file's end. */
    private RangeSource source() {
        boolean isOwn = file.foreign() == null;
        long wholeBytesMax = stored.store().isDistant() ? DISTANT_WHOLE_BYTES_MAX : file.tailBytes();
        if (isOwn && file.bytes() <= Math.max(wholeBytesMax, file.tailBytes())) {
            List<byte[]> content = new ArrayList<>(1);
            Checksums.readChecked(stored.store(), file, format.executor, content::add);
            if (content.size() == 1) {
                return new RangeSource(stored, null, content.get(0), format.executor);
            }
        }
        if (file.blocks() == DataFile.Blocks.INSIDE) {
            return withChecksumsInside();
        }
        BlockChecksums checksums = isOwn && file.blocks() == DataFile.Blocks.UNCHECKED
                ? BlockChecksums.held(file.bytes(), computedTable())
                : beside(file.checksumsPath(), stored);
        RangeSource source = new RangeSource(stored, checksums, new byte[0], format.executor);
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
        return Parallel.map(stored.store().isDistant() ? format.executor : Runnable::run, requests, Supplier::get)
                .get(1);
    }

    /** What a file's source holds beside its tail. */
    long heldBytes() {
        return file.foreign() == null && file.lacksBlockChecksums() ? BlockChecksums.tableBytes(file.bytes()) : 0;
    }

    private RangeSource withChecksumsInside() {
        long tailStart = file.bytes() - file.tailBytes();
        byte[] tail = Footer.checkedTail(stored, file);
        long covered = Seal.coveredBytes(tail, file.bytes());
        BlockChecksums checksums = covered < tailStart
                ? BlockChecksums.stored(covered, stored, covered, format.cache())
                : BlockChecksums.held(covered, Arrays.copyOf(tail, (int) BlockChecksums.tableBytes(covered)));
        return new RangeSource(stored, checksums, tail, format.executor);
    }

    /** Checks a file that has only a checksum of the whole, and notes those of its blocks for the reads that follow. */
    private byte[] computedTable() {
        byte[] blocks = format.computed.get(key());
        if (blocks == null) {
            if (!format.hasWarned.getAndSet(true)) {
                LOG.warn(
                        "The table at {} has data files without block checksums, so each is read whole before it is"
                                + " used. Run 'sarissa checksum' on the table once to avoid that.",
                        table.location());
            }
            blocks = checksums();
            format.computed.put(key(), blocks);
        }
        return blocks;
    }

    private byte[] checksums() {
        BlockChecksums.Builder blocks = new BlockChecksums.Builder();
        Checksums.readChecked(stored.store(), file, format.executor, chunk -> blocks.add(ByteBuffer.wrap(chunk)));
        return blocks.finish();
    }

    private byte[] checksums(StoredFile sidecar) {
        BlockChecksums.Builder blocks = new BlockChecksums.Builder();
        Checksums.readAll(sidecar, format.executor, chunk -> blocks.add(ByteBuffer.wrap(chunk)));
        return blocks.finish();
    }

    /** A sidecar has checksums if its file has. */
    RangeSource source(long number, StoredFile sidecar) {
        return new RangeSource(sidecar, beside(file.checksumsPath(number), sidecar), new byte[0], format.executor);
    }

    /** The checksums of the file or of one of its sidecars, if the file has them beside it. */
    private @Nullable BlockChecksums beside(String path, StoredFile covered) {
        return file.blocks() == DataFile.Blocks.BESIDE
                ? BlockChecksums.stored(covered.bytes(), tableFile(path, covered), 0, format.cache())
                : null;
    }

    private boolean mayHaveSidecars() {
        return file.foreign() != null && file.foreign().shape().minorVersion() >= SIDECARS_MINOR_VERSION;
    }

    /** Hands over each sidecar that a file refers to, with the path of its checksums, once its size is checked. */
    private void forEachSidecar(BiConsumer<StoredFile, String> use) {
        if (!mayHaveSidecars()) {
            return;
        }
        SidecarFiles sidecars = new SidecarFiles(this);
        List<SidecarUse> uses = OpenFile.naming(stored, () -> open().sidecarUses(format.allocator()));
        Workers.run(
                format.executor,
                Math.min(uses.size(), stored.store().isDistant() ? SIDECARS_AT_ONCE : 1),
                uses.iterator(),
                each -> use.accept(sidecars.found(each), file.checksumsPath(each.number())));
    }

    /** Checks all that can be. */
    void verify() {
        if (file.blocks() == DataFile.Blocks.BESIDE) {
            compare(stored, file.checksumsPath(), this::checksums);
            forEachSidecar((sidecar, path) -> compare(sidecar, path, () -> checksums(sidecar)));
        } else if (file.foreign() == null) {
            Checksums.readChecked(stored.store(), file, format.executor, chunk -> {});
        } else {
            Footer.check(stored, file);
            forEachSidecar((sidecar, path) -> {});
        }
    }

    private void compare(StoredFile covered, String path, Supplier<byte[]> found) {
        int word = Arrays.mismatch(recordedTable(path, covered), found.get());
        if (word >= 0) {
            throw covered.corrupt("is damaged: its block at byte %d does not match its checksum"
                    .formatted((long) word / Integer.BYTES * BlockChecksums.BLOCK_BYTES));
        }
    }

    /**
     * Stores the tables of a file's sidecars, and then its own. Where one of several is repaired the sound ones stay, since
     * new ones would vouch for any damage that their files have suffered.
     */
    void record() {
        if (file.foreign() != null) {
            Footer.check(stored, file);
        }
        boolean isKept = mayHaveSidecars() && isSound(file.checksumsPath(), stored);
        CheckedFile readable = with(isKept ? DataFile.Blocks.BESIDE : DataFile.Blocks.UNCHECKED);
        readable.forEachSidecar((sidecar, path) -> {
            if (!isSound(path, sidecar)) {
                put(path, checksums(sidecar));
            }
        });
        if (!isKept) {
            put(file.checksumsPath(), checksums());
        }
    }

    /** A CRC-32C of the table follows it, to tell whether it or its file is damaged. */
    private void put(String path, byte[] blocks) {
        ByteBuffer object = ByteBuffer.allocate(blocks.length + Integer.BYTES).order(LITTLE_ENDIAN);
        table.put(path, object.put(blocks).putInt(Checksums.checksum(blocks, 0)).array());
    }

    private byte[] recordedTable(String path, StoredFile covered) {
        StoredFile recorded = tableFile(path, covered);
        // The size follows from the file's entry, which may be what is damaged, so nothing is allocated by it.
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Checksums.readAll(recorded, format.executor, bytes::writeBytes);
        ByteBuffer object = ByteBuffer.wrap(bytes.toByteArray()).order(LITTLE_ENDIAN);
        byte[] blocks = Arrays.copyOf(object.array(), object.capacity() - Integer.BYTES);
        if (object.getInt(blocks.length) != Checksums.checksum(blocks, 0)) {
            throw recorded.corrupt("is damaged: its bytes do not match its checksum");
        }
        return blocks;
    }

    /** A block that fails may be sound. This throws if the table beside its file is what is damaged. */
    void blameRecord() {
        if (file.blocks() == DataFile.Blocks.BESIDE) {
            recordedTable(file.checksumsPath(), stored);
        }
    }

    /** It throws if the file is too damaged to tell its sidecars, or one of them is missing or cut short. */
    boolean hasRecord() {
        AtomicBoolean isWhole = new AtomicBoolean(isSound(file.checksumsPath(), stored));
        if (isWhole.get() && mayHaveSidecars()) {
            with(DataFile.Blocks.BESIDE).forEachSidecar((sidecar, path) -> {
                if (!isSound(path, sidecar)) {
                    isWhole.set(false);
                }
            });
        }
        return isWhole.get();
    }

    private boolean isSound(String path, StoredFile covered) {
        try {
            recordedTable(path, covered);
            return true;
        } catch (CorruptTableException e) {
            return false;
        }
    }

    private StoredFile tableFile(String path, StoredFile covered) {
        return new StoredFile(table, path, BlockChecksums.tableBytes(covered.bytes()) + Integer.BYTES, REPAIR, REPAIR);
    }
}
