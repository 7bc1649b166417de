package dev.sarissa.sql.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.sql.input.InputSource.Column;
import dev.sarissa.sql.value.Fields;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The columns that a file gets from lying in folders such as {@code lang=de}, as Hive and Spark write them. */
record Partition(Map<String, @Nullable String> values) {
    /** Takes the file's path below the folder that the user gave. */
    static Partition of(Path file) {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        for (int i = 0; i < file.getNameCount() - 1; i++) {
            String[] parts = file.getName(i).toString().split("=", 2);
            if (parts.length == 2 && !parts[0].isEmpty()) {
                boolean isNull = parts[1].equals("__HIVE_DEFAULT_PARTITION__");
                values.put(unescaped(parts[0]), isNull ? null : unescaped(parts[1]));
            }
        }
        return new Partition(values);
    }

    /** Unlike in a URL's query, a plus and a percent sign that starts no escape stand for themselves. */
    private static String unescaped(String text) {
        return URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    /** Adds its columns to a file's own. A column that the file has itself keeps the file's values. */
    List<Column> addTo(List<Column> own) {
        List<Column> all = new ArrayList<>(own);
        values.forEach((name, value) -> {
            if (own.stream().map(Column::name).noneMatch(name::equalsIgnoreCase)) {
                all.add(new Column(Field.nullable(name, type(value)), -1, null, 0));
            }
        });
        return all;
    }

    private static ArrowType type(@Nullable String value) {
        if (value == null) {
            return ArrowType.Null.INSTANCE;
        } else if (value.matches("0|-?[1-9]\\d{0,17}")) {
            return Fields.BIGINT;
        }
        return value.matches("\\d{4}-\\d\\d-\\d\\d") ? Fields.DATE : ArrowType.Utf8.INSTANCE;
    }
}
