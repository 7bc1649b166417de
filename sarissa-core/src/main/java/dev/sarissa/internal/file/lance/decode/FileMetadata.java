package dev.sarissa.internal.file.lance.decode;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.sarissa.internal.file.lance.proto.FileProtos;
import dev.sarissa.internal.file.lance.proto.FileProtos.ColumnMetadata;
import dev.sarissa.internal.file.lance.proto.FileProtos.Descriptor;
import dev.sarissa.internal.file.lance.proto.FileProtos.PageMetadata;
import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.storage.object.MalformedException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a Lance file says of itself, at its end. It is thread-safe.
 *
 * @param fields the top-level ones
 */
public record FileMetadata(RangeSource source, FileFooter footer, long rows, List<FileField> fields) {
    public static final int BYTES_MAX = 256 << 20;

    private static FileMetadata described(RangeSource source, FileFooter footer) {
        Descriptor descriptor = parse(Descriptor.parser(), entry(source, footer.bufferTable()));
        List<FileField> fields = FileField.tree(descriptor.getSchema().getFieldsList(), footer.minorVersion());
        int columns = fields.stream().mapToInt(FileField::columns).sum();
        if (columns != footer.columns()) {
            throw new MalformedException(
                    "its schema has %d columns, and its footer %d".formatted(columns, footer.columns()));
        }
        return new FileMetadata(source, footer, descriptor.getRows(), fields);
    }

    /** Fetches as much more of a file's end as its metadata takes. The source must hold the footer. */
    public static FileMetadata read(RangeSource end) {
        FileFooter footer = FileFooter.parse(end.tail(), end.file().bytes());
        footer.minorVersion();
        RangeSource source = end;
        checkNearEnd(end, footer.metadataStart());
        if (footer.metadataStart() < source.tailStart()) {
            // The descriptor lies just before the columns' metadata, and is smaller. Taking it along saves a round.
            long metadataBytes = source.file().bytes() - footer.metadataStart();
            source = source.holding(footer.metadataStart() - metadataBytes);
        }
        long descriptorStart = source.tail().getLong((int) (footer.bufferTable() - source.tailStart()));
        checkNearEnd(end, descriptorStart);
        return described(descriptorStart < source.tailStart() ? source.holding(descriptorStart) : source, footer);
    }

    /** All that follows the offset is held on the heap, and in a file without checksums the offset may be damaged. */
    private static void checkNearEnd(RangeSource source, long offset) {
        if (offset < 0 || (offset < source.tailStart() && source.file().bytes() - offset > BYTES_MAX)) {
            throw new MalformedException("its metadata does not lie within its last %d MiB".formatted(BYTES_MAX >> 20));
        }
    }

    /** The bytes that an entry of one of the footer's tables points to. */
    private static ByteBuffer entry(RangeSource source, long entry) {
        ByteBuffer tail = source.tail();
        long offset = tail.getLong((int) (entry - source.tailStart())) - source.tailStart();
        long length = tail.getLong((int) (entry - source.tailStart()) + Long.BYTES);
        if (!FileFooter.isWithin(offset, length, tail.limit())) {
            throw new MalformedException("its metadata lies outside it");
        }
        return tail.slice((int) offset, (int) length);
    }

    private static <T> T parse(com.google.protobuf.Parser<T> parser, ByteBuffer bytes) {
        try {
            return parser.parseFrom(bytes);
        } catch (InvalidProtocolBufferException e) {
            throw new MalformedException("its metadata cannot be parsed", e);
        }
    }

    /** The description of how a page or a column is encoded. */
    public static <T> T encoding(FileProtos.Encoding encoding, com.google.protobuf.Parser<T> parser) {
        ByteString message = UnknownEncodingException.known(encoding)
                .getDirect()
                .getEncoding()
                .getValue();
        return parse(parser, ByteBuffer.wrap(message.toByteArray()));
    }

    public int minorVersion() {
        return footer.minorVersion();
    }

    /** Parses the metadata of a physical column. */
    public ColumnMetadata column(int number) {
        Objects.checkIndex(number, footer.columns());
        return parse(
                ColumnMetadata.parser(), entry(source, footer.columnTable() + (long) number * FileFooter.ENTRY_BYTES));
    }

    /** The pages of all of a field's physical columns. */
    public Stream<PageMetadata> pages(FileField field) {
        return IntStream.range(field.column(), field.column() + field.columns())
                .mapToObj(this::column)
                .flatMap(column -> column.getPagesList().stream());
    }
}
