package dev.sarissa.internal.lance;

import static dev.sarissa.internal.lance.page.FileLayout.COLUMN_BUFFER_OFFSETS;
import static dev.sarissa.internal.lance.page.FileLayout.COLUMN_ENCODING;
import static dev.sarissa.internal.lance.page.FileLayout.COLUMN_PAGES;
import static dev.sarissa.internal.lance.page.FileLayout.DESCRIPTOR_ROWS;
import static dev.sarissa.internal.lance.page.FileLayout.DESCRIPTOR_SCHEMA;
import static dev.sarissa.internal.lance.page.FileLayout.ENCODING_ELSEWHERE;
import static dev.sarissa.internal.lance.page.FileLayout.ENTRY_BYTES;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_BUFFER_COUNT;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_BUFFER_TABLE;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_BYTES;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_COLUMN_COUNT;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_COLUMN_TABLE;
import static dev.sarissa.internal.lance.page.FileLayout.PAGE_BUFFER_OFFSETS;
import static dev.sarissa.internal.lance.page.FileLayout.PAGE_BUFFER_SIZES;
import static dev.sarissa.internal.lance.page.FileLayout.PAGE_ENCODING;
import static dev.sarissa.internal.lance.page.FileLayout.PAGE_FIRST_ROW;
import static dev.sarissa.internal.lance.page.FileLayout.PAGE_ROWS;

import dev.sarissa.internal.lance.page.Proto;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Makes one Lance file of the pages of many that have the same schema. Opening a file costs far more than decoding a
 * small one, and a page decodes the same wherever it lies, so no value is looked at.
 */
final class JoinedFile {
    private static final int ALIGNMENT = 64;

    private final Output out = new Output();
    private final List<Output> columns = new ArrayList<>();
    private final Parsed first;
    private long rows;

    private JoinedFile(Parsed first) {
        this.first = first;
        for (ByteBuffer column : first.columns()) {
            Output metadata = new Output();
            metadata.copy(column, COLUMN_ENCODING);
            columns.add(metadata);
        }
    }

    /** The joined file, or nothing if the files differ in layout or use what cannot be moved. They must be sound. */
    static Optional<byte[]> of(List<byte[]> files) {
        JoinedFile joined = new JoinedFile(Parsed.of(files.get(0)));
        return files.stream().map(Parsed::of).allMatch(joined::add) ? Optional.of(joined.finish()) : Optional.empty();
    }

    private boolean add(Parsed file) {
        if (file.footer().getInt(FOOTER_BUFFER_COUNT) != 1
                || !file.countsAndVersion().equals(first.countsAndVersion())
                || !same(file.descriptor(), first.descriptor(), DESCRIPTOR_SCHEMA)) {
            return false;
        }
        for (int i = 0; i < columns.size(); i++) {
            ByteBuffer column = file.columns().get(i);
            if (!same(column, first.columns().get(i), COLUMN_ENCODING)
                    || !Proto.values(column, COLUMN_BUFFER_OFFSETS).isEmpty()
                    || !addPages(file, column, columns.get(i))) {
                return false;
            }
        }
        rows += Proto.number(file.descriptor(), DESCRIPTOR_ROWS);
        return true;
    }

    private static boolean same(ByteBuffer one, ByteBuffer other, int field) {
        return Proto.values(one, field).equals(Proto.values(other, field));
    }

    private boolean addPages(Parsed file, ByteBuffer column, Output metadata) {
        long row = rows;
        for (ByteBuffer page : Proto.values(column, COLUMN_PAGES)) {
            for (ByteBuffer encoding : Proto.values(page, PAGE_ENCODING)) {
                if (!Proto.values(encoding, ENCODING_ELSEWHERE).isEmpty()) {
                    return false;
                }
            }
            long count = Proto.number(page, PAGE_ROWS);
            Output moved = new Output();
            moved.field(PAGE_BUFFER_OFFSETS, copyBuffers(file, page).buffer());
            moved.copy(page, PAGE_BUFFER_SIZES);
            moved.field(PAGE_ROWS, count);
            moved.copy(page, PAGE_ENCODING);
            moved.field(PAGE_FIRST_ROW, row);
            metadata.field(COLUMN_PAGES, moved.buffer());
            row += count;
        }
        return row - rows == Proto.number(file.descriptor(), DESCRIPTOR_ROWS);
    }

    /** Returns the buffers' new offsets, packed. */
    private Output copyBuffers(Parsed file, ByteBuffer page) {
        Output moved = new Output();
        for (ByteBuffer offsets : Proto.values(page, PAGE_BUFFER_OFFSETS)) {
            ByteBuffer sizes = Proto.values(page, PAGE_BUFFER_SIZES).get(0);
            while (offsets.hasRemaining()) {
                moved.varint(out.align());
                out.bytes(file.all().slice((int) Proto.varint(offsets), (int) Proto.varint(sizes)));
            }
        }
        return moved;
    }

    private byte[] finish() {
        long descriptorStart = out.align();
        out.copy(first.descriptor(), DESCRIPTOR_SCHEMA);
        out.field(DESCRIPTOR_ROWS, rows);
        long columnsStart = out.size();
        ByteBuffer tail = ByteBuffer.allocate((columns.size() + 1) * ENTRY_BYTES + FOOTER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN);
        for (Output column : columns) {
            tail.putLong(out.size()).putLong(column.size());
            out.bytes(column.buffer());
        }
        tail.putLong(descriptorStart).putLong(columnsStart - descriptorStart);
        tail.putLong(columnsStart).putLong(out.size()).putLong(out.size() + (long) columns.size() * ENTRY_BYTES);
        out.bytes(tail.put(first.countsAndVersion()).flip());
        return out.toByteArray();
    }

    private record Parsed(ByteBuffer all, ByteBuffer footer, ByteBuffer descriptor, List<ByteBuffer> columns) {
        static Parsed of(byte[] content) {
            ByteBuffer all = ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN);
            ByteBuffer footer =
                    all.slice(content.length - FOOTER_BYTES, FOOTER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            List<ByteBuffer> columns = new ArrayList<>();
            for (long i = 0; i < footer.getInt(FOOTER_COLUMN_COUNT); i++) {
                columns.add(entry(all, footer.getLong(FOOTER_COLUMN_TABLE) + i * ENTRY_BYTES));
            }
            return new Parsed(all, footer, entry(all, footer.getLong(FOOTER_BUFFER_TABLE)), columns);
        }

        private static ByteBuffer entry(ByteBuffer all, long at) {
            return all.slice((int) all.getLong((int) at), (int) all.getLong((int) at + Long.BYTES));
        }

        ByteBuffer countsAndVersion() {
            return footer.slice(FOOTER_BUFFER_COUNT, FOOTER_BYTES - FOOTER_BUFFER_COUNT);
        }
    }

    /** Bytes and protobuf fields. */
    private static final class Output extends ByteArrayOutputStream {
        int align() {
            writeBytes(new byte[-count & (ALIGNMENT - 1)]);
            return count;
        }

        void varint(long value) {
            long rest = value;
            for (; rest >>> 7 != 0; rest >>>= 7) {
                write((int) rest | 0x80);
            }
            write((int) rest);
        }

        void bytes(ByteBuffer bytes) {
            byte[] copy = new byte[bytes.remaining()];
            bytes.get(bytes.position(), copy);
            writeBytes(copy);
        }

        void field(int field, long value) {
            varint(field * 8L);
            varint(value);
        }

        void field(int field, ByteBuffer value) {
            varint(field * 8L + 2);
            varint(value.remaining());
            bytes(value);
        }

        /** Copies a length-delimited field of another message. */
        void copy(ByteBuffer message, int field) {
            Proto.values(message, field).forEach(value -> field(field, value));
        }

        ByteBuffer buffer() {
            return ByteBuffer.wrap(buf, 0, count);
        }
    }
}
