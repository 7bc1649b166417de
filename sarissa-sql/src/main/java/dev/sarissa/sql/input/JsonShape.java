package dev.sarissa.sql.input;

import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.Numeral;
import dev.sarissa.sql.value.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The type of all the JSON values that were found in one place of a file's records. */
final class JsonShape {
    private static final int MEMBERS_MAX = 10_000;

    private final InputOptions options;
    private final TextProfile strings;
    private final NumberRange numbers = new NumberRange();
    private final Map<String, JsonShape> members = new LinkedHashMap<>();
    private @Nullable JsonShape items;
    private Kind kind = Kind.NULL;

    /** The first value that no type holds together with those before it. */
    private @Nullable ExampleField misfit;

    JsonShape(InputOptions options) {
        this.options = options;
        this.strings = TextProfile.ofStrings(options);
    }

    void observe(@Nullable Object value, long line) {
        if (value == null || hasTooManyMembers()) {
            return;
        }
        Kind found = absorb(value, line);
        if (found == Kind.NULL || misfit != null) {
            return;
        }
        if ((kind != Kind.NULL && kind != found) || members.size() > MEMBERS_MAX) {
            misfit = new ExampleField(Texts.of(value), line);
        }
        kind = found;
    }

    private Kind absorb(Object value, long line) {
        if (value instanceof Numeral number) {
            numbers.observe(number);
            return Kind.FLOAT;
        } else if (value instanceof Double) {
            numbers.observeNonFinite();
            return Kind.FLOAT;
        } else if (value instanceof String text) {
            strings.observe(text, line);
            // Strings are how standard JSON spells these numbers, so they fit either kind.
            if (kind != Kind.TEXT && (text.equals("NaN") || text.equals("Infinity") || text.equals("-Infinity"))) {
                numbers.observeNonFinite();
                return Kind.NULL;
            }
            return Kind.TEXT;
        } else if (value instanceof Boolean) {
            return Kind.BOOLEAN;
        } else if (value instanceof Map<?, ?> object) {
            object.forEach((name, member) -> member((String) name).observe(member, line));
            return Kind.STRUCT;
        }
        JsonShape shape = items != null ? items : new JsonShape(options);
        ((List<?>) value).forEach(item -> shape.observe(item, line));
        items = shape;
        return Kind.LIST;
    }

    private JsonShape member(String name) {
        JsonShape known = members.get(name);
        return known != null ? known : members.computeIfAbsent(name, key -> new JsonShape(options));
    }

    Map<String, JsonShape> members() {
        return members;
    }

    TextProfile strings() {
        return strings;
    }

    /** Visits the strings of each place, here or deeper, that {@code field} reads as numbers. */
    void forEachNumeric(Field field, Consumer<TextProfile> action) {
        Kind target = Kind.of(field);
        if (target.isNumber()) {
            action.accept(strings);
        }
        if (target == Kind.MAP) {
            Field value = field.getChildren().get(0).getChildren().get(1);
            members.values().forEach(member -> member.forEachNumeric(value, action));
        }
        for (Field child : field.getChildren()) {
            JsonShape shape = target == Kind.LIST || target == Kind.MAP ? items : members.get(child.getName());
            if (shape != null) {
                shape.forEachNumeric(child, action);
            }
        }
    }

    /** Whether this is an object with more keys than a table or struct should have fields. */
    boolean hasTooManyMembers() {
        return members.size() > MEMBERS_MAX;
    }

    /** The first value, here or deeper, that made a place hold text. */
    @Nullable
    ExampleField misfit() {
        ExampleField found = misfit != null || items == null ? misfit : items.misfit();
        for (JsonShape member : members.values()) {
            found = found != null ? found : member.misfit();
        }
        return found;
    }

    /** The field for these values. Only a whole column can have a date order inferred for it. */
    Field field(String name, boolean isColumn) {
        if (misfit == null && items != null) {
            return Fields.of(name, ArrowType.List.INSTANCE, List.of(items.field(Fields.ITEM, false)));
        } else if (misfit == null && !members.isEmpty()) {
            List<Field> children = members.entrySet().stream()
                    .map(member -> member.getValue().field(member.getKey(), false))
                    .toList();
            return Fields.of(name, ArrowType.Struct.INSTANCE, children);
        } else if (misfit != null
                || kind == Kind.STRUCT
                || (!isColumn && strings.dates().needsOrder())) {
            return Field.nullable(name, ArrowType.Utf8.INSTANCE);
        } else if (kind == Kind.FLOAT) {
            return Field.nullable(name, numbers.type());
        }
        return Field.nullable(name, kind == Kind.BOOLEAN ? ArrowType.Bool.INSTANCE : strings.type(MarkHint.NONE));
    }
}
