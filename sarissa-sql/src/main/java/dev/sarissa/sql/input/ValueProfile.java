package dev.sarissa.sql.input;

import dev.sarissa.sql.input.InputSource.Target;
import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.Numeral;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.ValueSetter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * What all the values in one column of a text file, or in one place within it, say about its type and spelling. A CSV
 * field can spell any scalar, but a JSON string only a date. Values of several sorts are kept as text.
 */
final class ValueProfile {
    private static final Set<String> MISSING = Set.of("", "na", "n/a", "#n/a", "null", "none", "\\n", "-");
    private static final int WORDS_THAT_SETTLE = 50;
    private static final int MEMBERS_MAX = 10_000;

    private enum Sort {
        NUMBER,
        DATE,
        BOOLEAN,
        LIST,
        OBJECT,
        WORDS
    }

    final NumberProfile spelledNumbers;
    final Map<String, ValueProfile> members = new LinkedHashMap<>();
    private final InputOptions options;
    private final boolean json;
    private final NumberProfile.Reading jsonNumbers = new NumberProfile.Reading('.');
    private final DateProfile dates = new DateProfile();
    private final Map<Sort, Sightings> sorts = new EnumMap<>(Sort.class);
    /** Text that leaves a column its type: a CSV's marks for null, and the strings that stand for NaN in JSON. */
    private final Sightings markers = new Sightings();

    private @Nullable ValueProfile items;
    private boolean identifiers;
    private boolean settledAsText;

    ValueProfile(InputOptions options, boolean json) {
        this.options = options;
        this.json = json;
        this.spelledNumbers = new NumberProfile(options.decimalMark);
    }

    /** Whether a CSV field is a mark for null. A column of text has only those that the user named. */
    boolean meansNull(@Nullable Object value, Field column) {
        return !json
                && value instanceof String text
                && (options.nulls.contains(text) || (Kind.of(column) != Kind.TEXT && isMissing(Texts.strip(text))));
    }

    private static boolean isMissing(String text) {
        return text.length() <= 4 && MISSING.contains(text.toLowerCase(Locale.ROOT));
    }

    void observe(@Nullable Object value, long line) {
        if (value instanceof String text) {
            observeText(text, line);
        } else if (value != null && !hasTooManyMembers()) {
            seen(absorb(value, line)).add(value, line);
        }
    }

    private Sightings seen(Sort sort) {
        return sorts.computeIfAbsent(sort, key -> new Sightings());
    }

    private void observeText(String raw, long line) {
        String text = Texts.strip(raw);
        if (json) {
            // A string makes no column numeric, but may go to one that is.
            spelledNumbers.observe(text, line);
        }
        if (settledAsText || (!json && (text.isEmpty() || options.nulls.contains(raw)))) {
            return;
        }
        if (json ? text.equals("NaN") || text.equals("Infinity") || text.equals("-Infinity") : isMissing(text)) {
            jsonNumbers.observeNonFinite();
            markers.add(text, line);
        } else if (!json && spelledNumbers.observe(text, line)) {
            identifiers |= Numeral.isIdentifier(text);
            seen(Sort.NUMBER).add(text, line);
        } else if (!json && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))) {
            seen(Sort.BOOLEAN).add(text, line);
        } else if (dates.observe(text, line)) {
            seen(Sort.DATE).add(text, line);
        } else {
            seen(Sort.WORDS).add(text, line);
            settledAsText = seen(Sort.WORDS).count > WORDS_THAT_SETTLE && !isMostlyValues();
        }
    }

    private Sort absorb(Object value, long line) {
        if (value instanceof Numeral number) {
            jsonNumbers.observe(number, number.text(), line);
            return Sort.NUMBER;
        } else if (value instanceof Double) {
            jsonNumbers.observeNonFinite();
            return Sort.NUMBER;
        } else if (value instanceof Map<?, ?> object) {
            object.forEach((name, member) -> member(name).observe(member, line));
            return Sort.OBJECT;
        } else if (value instanceof List<?> list) {
            ValueProfile profile = items != null ? items : new ValueProfile(options, true);
            list.forEach(item -> profile.observe(item, line));
            items = profile;
            return Sort.LIST;
        }
        return Sort.BOOLEAN;
    }

    private ValueProfile member(Object name) {
        return members.computeIfAbsent((String) name, key -> new ValueProfile(options, true));
    }

    /** Whether this is an object with more keys than a table or struct should have fields. */
    boolean hasTooManyMembers() {
        return members.size() > MEMBERS_MAX;
    }

    private Sort commonest() {
        return sorts.keySet().stream()
                .max(Comparator.comparingLong(sort -> seen(sort).count))
                .orElse(Sort.WORDS);
    }

    boolean isMostlyValues() {
        return commonest() != Sort.WORDS;
    }

    boolean isEmpty() {
        return sorts.isEmpty() && !markers.any();
    }

    boolean hasWords() {
        return sorts.containsKey(Sort.WORDS);
    }

    /** The field for these values. Only a whole column can have a date order inferred for it. */
    Field field(String name, boolean isColumn) {
        ArrowType text = ArrowType.Utf8.INSTANCE;
        boolean strayNaN = json && markers.any() && commonest() != Sort.NUMBER;
        if (sorts.size() > 1 || identifiers || strayNaN || hasTooManyMembers()) {
            return Field.nullable(name, text);
        } else if (items != null) {
            return Fields.of(name, ArrowType.List.INSTANCE, List.of(items.field(Fields.ITEM, false)));
        }
        ArrowType type = switch (commonest()) {
            case NUMBER -> json ? jsonNumbers.type() : spelledNumbers.type();
            case DATE -> isColumn || !dates.needsOrder || options.dateOrder != null ? dates.type() : text;
            case BOOLEAN -> ArrowType.Bool.INSTANCE;
            case OBJECT -> members.isEmpty() ? text : ArrowType.Struct.INSTANCE;
            case LIST, WORDS -> sorts.isEmpty() ? ArrowType.Null.INSTANCE : text;
        };
        List<Field> children = new ArrayList<>();
        members.forEach((key, member) -> children.add(member.field(key, false)));
        return Fields.of(name, type, children);
    }

    /** Returns the writer of this column's values. It refuses what is ambiguous, and warns of what may surprise. */
    ValueSetter writer(InputFile file, Target target) {
        String name = target.field().getName();
        Kind kind = Kind.of(target.field());
        String asText = target.inferred() ? ". To keep the text, give --type '%s=VARCHAR'".formatted(name) : "";
        unclearNumbers(target.field()).filter(Sightings::any).forEach(number -> {
            String remark = "can be read in two ways. Name the decimal mark with --decimal '.' or --decimal ','";
            throw file.error(number.line, "in column '%s', %s %s", name, Texts.quote(number.text), remark + asText);
        });
        boolean infersOrder = kind.hasDate() && options.dateOrder == null;
        Sightings date = dates.ambiguous();
        if (infersOrder && date.any()) {
            throw file.error(date.line, "in column '%s', %s%s", name, dates.doubt(), asText);
        }
        BiConsumer<Sightings, String> warn = (first, remark) -> file.load()
                .warn("%s, line %d: in column '%s', %s %s."
                        .formatted(file.name(), first.line, name, Texts.quote(first.text), remark));
        NumberProfile.Reading reading = spelledNumbers.reading();
        if (kind.isNumber() && reading.respelled.any() && options.decimalMark == null) {
            Numeral number = Numeral.parse(reading.respelled.text, reading.mark);
            warn.accept(reading.respelled, "is read as the number " + number + asText);
        }
        if (!json && kind != Kind.TEXT && markers.any()) {
            warn.accept(markers, "is read as null (%s in all)".formatted(Texts.count(markers.count, "such field")));
        }
        String remark = json
                ? "has no type in common with the other values, so they are all kept as text"
                : "is unlike most values, so the column is text. Correct it, name it with --null, or give --type";
        if (target.inferred()) {
            oddOnes().filter(Sightings::any).findFirst().ifPresent(odd -> warn.accept(odd, remark));
        }
        DateOrder order = infersOrder ? dates.order() : options.dateOrder;
        return new ValueSetter(reading.mark, order, options.zone, target.declared());
    }

    /** The texts, here or deeper, that {@code field} reads as numbers by a decimal mark that is not known. */
    private Stream<Sightings> unclearNumbers(Field field) {
        Kind kind = Kind.of(field);
        Stream<Sightings> deeper = field.getChildren().stream().flatMap(child -> {
            ValueProfile part = kind == Kind.STRUCT ? members.get(child.getName()) : items;
            return part == null ? Stream.empty() : part.unclearNumbers(child);
        });
        if (kind == Kind.MAP) {
            Field value = field.getChildren().get(0).getChildren().get(1);
            return Stream.concat(members.values().stream().flatMap(member -> member.unclearNumbers(value)), deeper);
        }
        return kind.isNumber() ? Stream.of(spelledNumbers.ambiguous()) : deeper;
    }

    /** The values, here or deeper, that keep a place from having the type of most of its values. */
    private Stream<Sightings> oddOnes() {
        Sort usual = commonest();
        for (Sort sort : identifiers ? Set.<Sort>of() : sorts.keySet()) {
            // Among words, text that merely looks like a value is no surprise.
            boolean expected = usual == Sort.WORDS && (!json || sort == Sort.DATE);
            if ((sort != usual && !expected) || hasTooManyMembers()) {
                return Stream.of(seen(sort));
            }
        }
        return usual == Sort.NUMBER && !json && !identifiers
                ? Stream.of(spelledNumbers.oddOnes())
                : Stream.concat(Stream.ofNullable(items), members.values().stream())
                        .flatMap(ValueProfile::oddOnes);
    }
}
