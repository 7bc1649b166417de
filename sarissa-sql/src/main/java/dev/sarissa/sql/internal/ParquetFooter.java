package dev.sarissa.sql.internal;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.types.SchemaMessage;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** What a Parquet file says of itself. */
record ParquetFooter(FileMetaData metadata) {
    static final String SCHEMA_KEY = "ARROW:schema";
    private static final int TAIL_BYTES = 8;
    private static final int PAR1 = 0x50415231;

    static ParquetFooter read(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            long end = file.length() - TAIL_BYTES;
            file.seek(Math.max(0, end));
            int length = end > 0 ? Integer.reverseBytes(file.readInt()) : 0;
            if (length <= 0 || length > end || file.readInt() != PAR1) {
                throw new IOException("it does not end in a Parquet footer, so it is cut short or encrypted");
            }
            return new ParquetFooter(Util.readFileMetaData(new BufferedInputStream(
                    Channels.newInputStream(file.getChannel().position(end - length)))));
        }
    }

    /**
     * The tree of the file's names, in fields of no type, but for INT96 times, which are timestamps.
     *
     * @throws IOException for a column that DuckDB cannot read exactly
     */
    Field names() throws IOException {
        for (ColumnMetaData chunk :
                metadata.getRow_groups().stream().flatMap(ParquetFooter::chunks).toList()) {
            if (chunk.getType() == Type.FIXED_LEN_BYTE_ARRAY
                    && chunk.getEncodings().contains(Encoding.BYTE_STREAM_SPLIT)) {
                throw unreadable(
                        chunk.getPath_in_schema().get(0),
                        "float16 or other fixed-length values in the encoding BYTE_STREAM_SPLIT");
            }
        }
        return names(metadata.getSchemaIterator(), List.of());
    }

    private static Field names(Iterator<SchemaElement> elements, List<String> above) throws IOException {
        SchemaElement element = elements.next();
        List<String> path =
                Stream.concat(above.stream(), Stream.of(element.getName())).toList();
        List<Field> children = new ArrayList<>();
        while (children.size() < element.getNum_children()) {
            children.add(names(elements, path));
        }
        if (element.getPrecision() > Fields.DECIMAL_DIGITS_MAX) {
            throw unreadable(path.get(1), "decimals of over 38 digits");
        } else if (element.getConverted_type() == ConvertedType.MAP
                && children.size() == 1
                && children.get(0).getChildren().size() == 1) {
            throw unreadable(path.get(1), "a map with keys but no values");
        }
        ArrowType type = element.getType() == Type.INT96
                ? new ArrowType.Timestamp(TimeUnit.NANOSECOND, null)
                : ArrowType.Null.INSTANCE;
        return Fields.of(element.getName(), type, children);
    }

    private static IOException unreadable(String column, String content) {
        return new IOException("column '%s' has %s, which only an Arrow file can bring in".formatted(column, content));
    }

    /** The Arrow types that its writer recorded, if any. */
    List<Field> recordedFields() {
        try {
            return Stream.ofNullable(metadata.getKey_value_metadata())
                    .flatMap(List::stream)
                    .filter(entry -> entry.getKey().equals(SCHEMA_KEY) && entry.isSetValue())
                    .findFirst()
                    .map(entry -> SchemaMessage.parse(Base64.getMimeDecoder().decode(entry.getValue()))
                            .getFields())
                    .orElse(List.of());
        } catch (IllegalArgumentException | InvalidInputException unreadable) {
            // The record is only a hint: the Parquet types hold every value.
            return List.of();
        }
    }

    /** The mean size of a row in the widest row group. Dictionaries hide sizes, so a value counts for at least 8 bytes. */
    long rowBytes() {
        return metadata.getRow_groups().stream()
                .mapToLong(group -> chunks(group)
                                .mapToLong(chunk -> Math.max(
                                        chunk.getTotal_uncompressed_size(), Long.BYTES * chunk.getNum_values()))
                                .sum()
                        / Math.max(1, group.getNum_rows()))
                .max()
                .orElse(0);
    }

    private static Stream<ColumnMetaData> chunks(RowGroup group) {
        return group.getColumns().stream().filter(ColumnChunk::isSetMeta_data).map(ColumnChunk::getMeta_data);
    }
}
