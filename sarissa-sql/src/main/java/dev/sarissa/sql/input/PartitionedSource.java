package dev.sarissa.sql.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Spelling;
import dev.sarissa.sql.value.ValueSetter;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** A file with a further column for each folder such as {@code lang=de} that it lies in, as Hive and Spark write them. */
record PartitionedSource(InputSource content, List<Field> fields, List<String> values, Spelling spelling)
        implements InputSource {
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

    /** A column that the file has itself keeps the file's values. */
    static InputSource of(InputSource content, List<String> folders, Spelling spelling) {
        List<Field> fields = new ArrayList<>(content.fields());
        List<String> values = new ArrayList<>();
        for (String folder : folders) {
            int equals = folder.indexOf('=');
            String name = unescaped(folder.substring(0, Math.max(0, equals)));
            if (equals > 0 && content.fields().stream().map(Field::getName).noneMatch(name::equalsIgnoreCase)) {
                String value = unescaped(folder.substring(equals + 1));
                fields.add(Field.nullable(name, type(value)));
                values.add(value);
            }
        }
        return values.isEmpty() ? content : new PartitionedSource(content, fields, values, spelling);
    }

    /** Unlike in a URL's query, a plus and a percent sign that starts no escape stand for themselves. */
    private static String unescaped(String text) {
        return URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    private static ArrowType type(String value) {
        if (value.equals(NULL)) {
            return ArrowType.Null.INSTANCE;
        } else if (value.matches("0|-?[1-9]\\d{0,17}")) {
            return Fields.BIGINT;
        }
        return value.matches("\\d{4}-\\d\\d-\\d\\d") ? Fields.DATE : ArrowType.Utf8.INSTANCE;
    }

    @Override
    public InputFile file() {
        return content.file();
    }

    @Override
    public boolean isTyped(int column) {
        return column < ownColumns() && content.isTyped(column);
    }

    @Override
    public OptionalLong lineWithout(String field) {
        return content.lineWithout(field);
    }

    @Override
    public String placeOf(long row) throws IOException {
        return content.placeOf(row);
    }

    @Override
    public Pass open(List<Target> targets) throws IOException {
        Pass own = content.open(targets.stream()
                .filter(target -> target.source() < ownColumns())
                .toList());
        return new Pass(() -> fill(targets, own.next().get()), own.reader());
    }

    private int fill(List<Target> targets, int rows) {
        for (Target target : targets.stream()
                .filter(target -> target.source() >= ownColumns())
                .toList()) {
            String value = values.get(target.source() - ownColumns());
            ValueSetter writer = new ValueSetter(spelling, target.declared());
            try {
                for (int row = 0; row < rows; row++) {
                    writer.set(target.vector(), target.field(), row, value.equals(NULL) ? null : value);
                }
            } catch (BadValueException e) {
                throw file().error("by the name of its folder, " + target.explain(e));
            }
        }
        return rows;
    }

    private int ownColumns() {
        return fields.size() - values.size();
    }
}
