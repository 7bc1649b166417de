package dev.sarissa.internal.file.lance;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.sarissa.internal.file.Checksums;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.range.BlockChecksums;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.IntConsumer;
import java.util.zip.CRC32C;

/**
 * Puts block checksums into a file that Lance has written.
 *
 * <p>The table goes between the pages and the metadata, as a second global buffer, which other readers ignore. The
 * file's <em>tail</em> is its metadata, and the table too if that is small. The tail's size and checksum are in the
 * file's entry, so one request of just the right size opens the file.
 */
final class Seal {
    private static final int TABLE_BUFFER = 1;
    private static final int ALIGNMENT = 64;
    private static final int TABLE_IN_TAIL_BYTES_MAX = 16 << 10;

    /** A direct buffer spares the pass over a file one copy, and this size keeps it in the processor's cache. */
    private static final ThreadLocal<ByteBuffer> WINDOW =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(128 << 10));

    private Seal() {}

    /** Completes a local file, and describes it. One that is read in one request anyway is left as it is. */
    static DataFile apply(Path path, ObjectId id, int rows) throws IOException {
        if (Files.size(path) <= DataFile.FOOTER_BYTES) {
            return Checksums.describe(id, rows, Files.readAllBytes(path));
        }
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            long size = file.size();
            FileFooter footer = FileFooter.parse(read(file, size - FileFooter.BYTES, FileFooter.BYTES), size);
            if (footer.buffers() != TABLE_BUFFER) {
                throw new IOException("Lance wrote " + footer.buffers() + " global buffers");
            }
            long covered = read(file, footer.bufferTable(), Long.BYTES).getLong();
            ByteBuffer metadata =
                    read(file, covered, Math.toIntExact(footer.bufferTable() - covered + FileFooter.ENTRY_BYTES));

            CRC32C whole = new CRC32C();
            BlockChecksums.Builder blocks = new BlockChecksums.Builder();
            ByteBuffer window = WINDOW.get();
            for (long offset = 0; offset < covered; offset += window.limit()) {
                LocalStore.fill(
                        file, offset, window.clear().limit((int) Math.min(window.capacity(), covered - offset)));
                whole.update(window.flip());
                blocks.add(window.flip());
            }
            byte[] table = blocks.finish();
            byte[] end = end(table, covered, metadata, footer);
            whole.update(end);
            for (ByteBuffer rest = ByteBuffer.wrap(end); rest.hasRemaining(); ) {
                file.write(rest, covered + rest.position());
            }
            int skipped = table.length > TABLE_IN_TAIL_BYTES_MAX ? padded(table.length) : 0;
            return new DataFile(
                    id,
                    rows,
                    covered + end.length,
                    (int) whole.getValue(),
                    Checksums.checksum(end, skipped),
                    end.length - skipped,
                    DataFile.Blocks.INSIDE,
                    null);
        }
    }

    /** The table, and then the metadata, with each offset into it moved along. Those of the pages stay as they are. */
    private static byte[] end(byte[] table, long covered, ByteBuffer metadata, FileFooter footer) {
        int shift = padded(table.length);
        ByteBuffer end = ByteBuffer.allocate(shift + metadata.limit() + FileFooter.ENTRY_BYTES + FileFooter.BYTES)
                .order(LITTLE_ENDIAN);
        end.put(table).position(shift).put(metadata).putLong(covered).putLong(table.length);
        IntConsumer move = entry -> end.putLong(entry, end.getLong(entry) + shift);
        for (int column = 0; column < footer.columns(); column++) {
            move.accept((int) (footer.columnTable() - covered) + shift + column * FileFooter.ENTRY_BYTES);
        }
        move.accept((int) (footer.bufferTable() - covered) + shift);
        new FileFooter(
                        footer.metadataStart() + shift,
                        footer.columnTable() + shift,
                        footer.bufferTable() + shift,
                        TABLE_BUFFER + 1,
                        footer.columns(),
                        footer.major(),
                        footer.minor())
                .write(end);
        return end.array();
    }

    /** Where the table of a sealed file starts, given its tail. */
    static long coveredBytes(byte[] tail, long fileBytes) {
        ByteBuffer bytes = ByteBuffer.wrap(tail).order(LITTLE_ENDIAN);
        FileFooter footer = FileFooter.parse(bytes, fileBytes);
        long tailStart = fileBytes - tail.length;
        long entry = footer.bufferTable() + (long) TABLE_BUFFER * FileFooter.ENTRY_BYTES - tailStart;
        long covered = footer.buffers() > TABLE_BUFFER && entry >= 0 ? bytes.getLong((int) entry) : -1;
        if (covered < 0 || covered > tailStart || footer.metadataStart() < tailStart) {
            throw new MalformedException("it has no table of checksums");
        }
        return covered;
    }

    private static int padded(int bytes) {
        return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    }

    private static ByteBuffer read(FileChannel file, long offset, int length) throws IOException {
        return LocalStore.fill(file, offset, ByteBuffer.allocate(length).order(LITTLE_ENDIAN))
                .flip();
    }
}
