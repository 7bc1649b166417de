package dev.sarissa.sql.input;

import dev.sarissa.sql.input.InputSource.Target;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.NumberText;
import dev.sarissa.sql.value.Numeral;
import dev.sarissa.sql.value.Spelling;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.ValueSetter;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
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
    private final NumberRange jsonNumbers = new NumberRange();
    private final DateProfile dates;
    private final Map<Sort, Tally> tallies = new EnumMap<>(Sort.class);
    /** Text that leaves a column its type: a CSV's marks for null, and the strings that stand for NaN in JSON. */
    private final Tally markers = new Tally();

    private @Nullable ValueProfile items;
    private boolean identifiers;
    private boolean settledAsText;

    ValueProfile(InputOptions options, boolean json) {
        this.options = options;
        this.json = json;
        this.spelledNumbers = new NumberProfile(options.decimalMark());
        this.dates = new DateProfile(options.dateOrder());
    }

    /** Whether a CSV field is a mark for null. A column of text has only those that the user named. */
    boolean meansNull(@Nullable Object value, Field column) {
        return !json
                && value instanceof String text
                && (options.nulls().contains(text) || (isMissing(Texts.strip(text)) && Kind.of(column) != Kind.TEXT));
    }

    private static boolean isMissing(String text) {
        return text.length() <= 4
                && !NumberText.startsWithDigit(text)
                && MISSING.contains(text.toLowerCase(Locale.ROOT));
    }

    void observe(@Nullable Object value, long line) {
        if (value instanceof String text) {
            observeText(text, line);
        } else if (value != null && !hasTooManyMembers()) {
            tally(absorb(value, line)).add(value, line);
        }
    }

    private Tally tally(Sort sort) {
        return tallies.computeIfAbsent(sort, key -> new Tally());
    }

    private void observeText(String raw, long line) {
        String text = Texts.strip(raw);
        if (json) {
            // A string makes no column numeric, but may go to one that is.
            spelledNumbers.observe(text, line);
        }
        if (settledAsText || (!json && (text.isEmpty() || options.nulls().contains(raw)))) {
            return;
        }
        if (json ? text.equals("NaN") || text.equals("Infinity") || text.equals("-Infinity") : isMissing(text)) {
            jsonNumbers.observeNonFinite();
            markers.add(text, line);
        } else if (!json && spelledNumbers.observe(text, line)) {
            identifiers |= NumberText.isIdentifier(text);
            tally(Sort.NUMBER).add(text, line);
        } else if (!json && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))) {
            tally(Sort.BOOLEAN).add(text, line);
        } else if (dates.observe(text, line)) {
            tally(Sort.DATE).add(text, line);
        } else {
            settledAsText = tally(Sort.WORDS).add(text, line) > WORDS_THAT_SETTLE && commonest() == Sort.WORDS;
        }
    }

    private Sort absorb(Object value, long line) {
        if (value instanceof Numeral number) {
            jsonNumbers.observe(number);
            return Sort.NUMBER;
        } else if (value instanceof Double) {
            jsonNumbers.observeNonFinite();
            return Sort.NUMBER;
        } else if (value instanceof Map<?, ?> object) {
            object.forEach((name, member) -> member((String) name).observe(member, line));
            return Sort.OBJECT;
        } else if (value instanceof List<?> list) {
            ValueProfile profile = items != null ? items : new ValueProfile(options, true);
            list.forEach(item -> profile.observe(item, line));
            items = profile;
            return Sort.LIST;
        }
        return Sort.BOOLEAN;
    }

    private ValueProfile member(String name) {
        ValueProfile known = members.get(name);
        return known != null ? known : members.computeIfAbsent(name, key -> new ValueProfile(options, true));
    }

    /** Whether this is an object with more keys than a table or struct should have fields. */
    boolean hasTooManyMembers() {
        return members.size() > MEMBERS_MAX;
    }

    private Sort commonest() {
        return tallies.keySet().stream()
                .max(Comparator.comparingLong(sort -> tally(sort).count))
                .orElse(Sort.WORDS);
    }

    boolean isMostlyValues() {
        return commonest() != Sort.WORDS;
    }

    boolean isEmpty() {
        return tallies.isEmpty() && markers.count == 0;
    }

    /** The field for these values. Only a whole column can have a date order inferred for it. */
    Field field(String name, boolean isColumn) {
        Sort sort = commonest();
        boolean strayNaN = json && markers.count > 0 && sort != Sort.NUMBER;
        if (tallies.size() > 1 || identifiers || strayNaN || hasTooManyMembers()) {
            return Field.nullable(name, ArrowType.Utf8.INSTANCE);
        } else if (items != null) {
            return Fields.of(name, ArrowType.List.INSTANCE, List.of(items.field(Fields.ITEM, false)));
        } else if (!members.isEmpty()) {
            List<Field> children = members.entrySet().stream()
                    .map(member -> member.getValue().field(member.getKey(), false))
                    .toList();
            return Fields.of(name, ArrowType.Struct.INSTANCE, children);
        }
        return Field.nullable(
                name,
                switch (sort) {
                    case NUMBER -> json ? jsonNumbers.type() : spelledNumbers.type();
                    case DATE -> isColumn || !dates.needsOrder() ? dates.type() : ArrowType.Utf8.INSTANCE;
                    case BOOLEAN -> ArrowType.Bool.INSTANCE;
                    case LIST, OBJECT, WORDS -> tallies.isEmpty() ? ArrowType.Null.INSTANCE : ArrowType.Utf8.INSTANCE;
                });
    }

    /** Returns the writer of this column's values. It refuses what is ambiguous, and warns of what may surprise. */
    ValueSetter writer(InputFile file, Target target, Consumer<String> warnings) {
        String name = target.field().getName();
        Kind kind = Kind.of(target.field());
        String asText = target.inferred() ? ". To keep the text, give --type '%s=VARCHAR'".formatted(name) : "";
        ExampleField number = unclearNumber(target.field());
        if (number != null) {
            throw file.error(
                    number.line(),
                    "in column '%s', %s can be read in two ways. Name the decimal mark with --decimal '.' or --decimal ','%s"
                            .formatted(name, number.quoted(), asText));
        }
        ExampleField date = kind.hasDate() ? dates.ambiguity() : null;
        if (date != null) {
            throw file.error(
                    date.line(),
                    "in column '%s', the order of day, month and year in %s is not clear. Give --date-order dmy or mdy%s"
                            .formatted(name, date.quoted(), asText));
        }
        NumberProfile.Reading reading = spelledNumbers.reading();
        if (kind.isNumber() && reading.respelled != null && options.decimalMark() == null) {
            String remark = "is read as the number " + NumberText.parse(reading.respelled.text(), reading.mark);
            warnings.accept(reading.respelled.note(file, name, remark + asText));
        }
        if (!json && kind != Kind.TEXT && markers.first != null) {
            String remark = "is read as null (%s in all)".formatted(Texts.count(markers.count, "such field"));
            warnings.accept(markers.first.note(file, name, remark));
        }
        ExampleField odd = target.inferred() ? oddOneOut() : null;
        if (odd != null) {
            String remark = json
                    ? "has no type in common with the other values, so they are all kept as text"
                    : "is unlike most values, so the column is text. Correct it, name it with --null, or give --type";
            warnings.accept(odd.note(file, name, remark));
        }
        return new ValueSetter(
                new Spelling(reading.mark, kind.hasDate() ? dates.order() : options.dateOrder(), options.zone()),
                target.declared());
    }

    /** The first text, here or deeper, that {@code field} reads as a number by a decimal mark that is not known. */
    private @Nullable ExampleField unclearNumber(Field field) {
        Kind kind = Kind.of(field);
        ExampleField found = kind.isNumber() ? spelledNumbers.ambiguity() : null;
        if (kind == Kind.MAP) {
            Field value = field.getChildren().get(0).getChildren().get(1);
            for (ValueProfile member : members.values()) {
                found = found != null ? found : member.unclearNumber(value);
            }
        }
        for (Field child : field.getChildren()) {
            ValueProfile part = kind == Kind.STRUCT ? members.get(child.getName()) : items;
            found = found != null || part == null ? found : part.unclearNumber(child);
        }
        return found;
    }

    /** The first value, here or deeper, that keeps a place from having the type of most of its values. */
    private @Nullable ExampleField oddOneOut() {
        Sort usual = commonest();
        for (Sort sort : identifiers ? Set.<Sort>of() : tallies.keySet()) {
            // Among words, text that merely looks like a value is no surprise.
            boolean expected = usual == Sort.WORDS && (!json || sort == Sort.DATE);
            if ((sort != usual && !expected) || hasTooManyMembers()) {
                return tally(sort).first;
            }
        }
        ExampleField found = usual == Sort.NUMBER && !json && !identifiers ? spelledNumbers.oddOneOut() : null;
        found = items == null ? found : items.oddOneOut();
        for (ValueProfile member : members.values()) {
            found = found != null ? found : member.oddOneOut();
        }
        return found;
    }

    private static final class Tally {
        private long count;
        private @Nullable ExampleField first;

        long add(Object value, long line) {
            first = ExampleField.first(first, value, line);
            return ++count;
        }
    }
}
