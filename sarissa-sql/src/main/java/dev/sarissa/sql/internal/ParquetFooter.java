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
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/**
 * What a Parquet file says of itself.
 *
 * @param names the tree of its names, in fields of no type, but for INT96 times, which are dates
 * @param recorded the Arrow types that its writer recorded, if any
 * @param rowBytes the mean size of a row in the widest row group
 */
record ParquetFooter(Field names, List<Field> recorded, long rows, long rowBytes) {
    static final String SCHEMA_KEY = "ARROW:schema";
    private static final int TAIL_BYTES = 8;
    private static final int PAR1 = 0x50415231;

    /** Throws an IOException also for a column that DuckDB cannot read exactly. */
    static ParquetFooter read(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            long end = file.length() - TAIL_BYTES;
            file.seek(Math.max(0, end));
            int length = end > 0 ? Integer.reverseBytes(file.readInt()) : 0;
            if (length <= 0 || length > end || file.readInt() != PAR1) {
                throw new IOException("it does not end in a Parquet footer, so it is cut short or encrypted");
            }
            file.seek(end - length);
            FileMetaData footer =
                    Util.readFileMetaData(new BufferedInputStream(Channels.newInputStream(file.getChannel())));
            long rowBytes = 0;
            for (RowGroup group : footer.getRow_groups()) {
                rowBytes = Math.max(rowBytes, bytes(group) / Math.max(1, group.getNum_rows()));
            }
            return new ParquetFooter(
                    names(footer.getSchemaIterator(), 0, ""), recorded(footer), footer.getNum_rows(), rowBytes);
        }
    }

    /** Dictionaries hide sizes, so a value counts for at least 8 bytes. */
    private static long bytes(RowGroup group) throws IOException {
        long bytes = 0;
        for (ColumnChunk column : group.getColumns()) {
            ColumnMetaData chunk = column.isSetMeta_data() ? column.getMeta_data() : new ColumnMetaData();
            if (chunk.getType() == Type.FIXED_LEN_BYTE_ARRAY
                    && chunk.getEncodings().contains(Encoding.BYTE_STREAM_SPLIT)) {
                String values = "float16 or other fixed-length values in the encoding BYTE_STREAM_SPLIT";
                throw unreadable(chunk.getPath_in_schema().get(0), values);
            }
            bytes += Math.max(chunk.getTotal_uncompressed_size(), Long.BYTES * chunk.getNum_values());
        }
        return bytes;
    }

    private static Field names(Iterator<SchemaElement> elements, int depth, String above) throws IOException {
        SchemaElement element = elements.next();
        String column = depth == 1 ? element.getName() : above;
        List<Field> children = new ArrayList<>();
        while (children.size() < element.getNum_children()) {
            children.add(names(elements, depth + 1, column));
        }
        boolean isMap = element.getConverted_type() == ConvertedType.MAP && children.size() == 1;
        if (element.getPrecision() > Fields.DECIMAL_DIGITS_MAX) {
            throw unreadable(column, "decimals of over 38 digits");
        } else if (isMap && children.get(0).getChildren().size() == 1) {
            throw unreadable(column, "a map with keys but no values");
        }
        // Only names are wanted. A date stands for an INT96, whose unit its values decide.
        ArrowType type = element.getType() == Type.INT96 ? Fields.DATE : ArrowType.Null.INSTANCE;
        return Fields.of(element.getName(), type, children);
    }

    private static IOException unreadable(String column, String content) {
        return new IOException("column '%s' has %s, which only an Arrow file can bring in".formatted(column, content));
    }

    private static List<Field> recorded(FileMetaData footer) {
        try {
            for (KeyValue entry :
                    footer.isSetKey_value_metadata() ? footer.getKey_value_metadata() : List.<KeyValue>of()) {
                if (entry.getKey().equals(SCHEMA_KEY) && entry.isSetValue()) {
                    return SchemaMessage.parse(Base64.getMimeDecoder().decode(entry.getValue()))
                            .getFields();
                }
            }
        } catch (IllegalArgumentException | InvalidInputException unreadable) {
            // The record is only a hint: the Parquet types hold every value.
        }
        return List.of();
    }
}
