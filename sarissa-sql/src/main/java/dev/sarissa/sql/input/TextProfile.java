package dev.sarissa.sql.input;

import dev.sarissa.sql.input.InputSource.Target;
import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.NumberText;
import dev.sarissa.sql.value.Spelling;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.ValueSetter;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** What all the text in one column of a file says about its type and spelling. */
final class TextProfile {
    private static final Set<String> MISSING = Set.of("", "na", "n/a", "#n/a", "null", "none", "\\n", "-");
    private static final int WORDS_THAT_SETTLE = 50;

    private enum Sort {
        NUMBER,
        DATE,
        BOOLEAN,
        WORDS
    }

    private final InputOptions options;
    private final boolean datesOnly;
    private final NumberProfile numbers;
    private final DateProfile dates;
    private final Map<Sort, Tally> tallies = new EnumMap<>(Sort.class);
    private final Tally markers = new Tally();
    private boolean settledAsText;

    private TextProfile(InputOptions options, boolean datesOnly) {
        this.options = options;
        this.datesOnly = datesOnly;
        this.numbers = new NumberProfile(options.decimalMark());
        this.dates = new DateProfile(options.dateOrder());
    }

    /** For CSV fields, which can spell any type. */
    static TextProfile ofFields(InputOptions options) {
        return new TextProfile(options, false);
    }

    /** For JSON strings, which are text unless all are dates. */
    static TextProfile ofStrings(InputOptions options) {
        return new TextProfile(options, true);
    }

    /** Whether stripped text means null in a column that is not text. */
    static boolean isMissing(String text) {
        return text.length() <= 4
                && !NumberText.startsWithDigit(text)
                && MISSING.contains(text.toLowerCase(Locale.ROOT));
    }

    void observe(String field, long line) {
        if (datesOnly) {
            // A string makes no column numeric, but may go to one that is.
            numbers.observe(Texts.strip(field), line);
        }
        if (settledAsText) {
            return;
        }
        String text = Texts.strip(field);
        if (!datesOnly && isMissing(text)) {
            if (!text.isEmpty()) {
                markers.add(text, line);
            }
            return;
        }
        Sort sort = classify(text, line);
        Tally tally = tallies.computeIfAbsent(sort, key -> new Tally());
        tally.add(text, line);
        if (sort == Sort.WORDS && tally.count > WORDS_THAT_SETTLE) {
            settledAsText = commonest() == Sort.WORDS;
        } else if (sort == Sort.NUMBER && NumberText.isIdentifier(text)) {
            tallies.computeIfAbsent(Sort.WORDS, key -> new Tally()).identifiers = true;
        }
    }

    private Sort classify(String text, long line) {
        if (!datesOnly && numbers.observe(text, line)) {
            return Sort.NUMBER;
        } else if (!datesOnly && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))) {
            return Sort.BOOLEAN;
        }
        return dates.observe(text, line) ? Sort.DATE : Sort.WORDS;
    }

    private Sort commonest() {
        return Collections.max(tallies.entrySet(), Comparator.comparingLong(entry -> entry.getValue().count))
                .getKey();
    }

    boolean isMostlyValues() {
        return !tallies.isEmpty() && commonest() != Sort.WORDS;
    }

    boolean isEmpty() {
        return tallies.isEmpty() && markers.count == 0;
    }

    NumberProfile numbers() {
        return numbers;
    }

    DateProfile dates() {
        return dates;
    }

    ArrowType type(MarkHint hint) {
        if (tallies.size() != 1) {
            return tallies.isEmpty() ? ArrowType.Null.INSTANCE : ArrowType.Utf8.INSTANCE;
        }
        return switch (commonest()) {
            case NUMBER ->
                numbers.reading(hint).refused == null && numbers.code() == null
                        ? numbers.reading(hint).range.type()
                        : ArrowType.Utf8.INSTANCE;
            case DATE -> dates.type();
            case BOOLEAN -> ArrowType.Bool.INSTANCE;
            case WORDS -> ArrowType.Utf8.INSTANCE;
        };
    }

    /** Returns the writer of this column's values. It refuses what is ambiguous, and warns of what may surprise. */
    ValueSetter writer(InputFile file, Target target, MarkHint hint, Consumer<String> warnings) {
        String name = target.field().getName();
        Kind kind = Kind.of(target.field());
        BiConsumer<ExampleField, String> warn = (cell, remark) -> warnings.accept(cell.note(file, target, remark));
        String asText = target.inferred() ? ", or keep the text with --type '%s=VARCHAR'".formatted(name) : "";
        NumberProfile.Reading reading = numbers.reading(hint);
        if (kind.isNumber()) {
            checkDecimalMark(file, target, hint);
        }
        ExampleField date = kind.hasDate() ? dates.ambiguity() : null;
        if (date != null) {
            throw file.error(
                    date.line(),
                    "in column '%s', the order of day, month and year in %s is not clear. Give --date-order dmy or mdy%s"
                            .formatted(name, date.quoted(), asText));
        }
        if (kind.isNumber() && reading.respelled != null && options.decimalMark() == null) {
            warn.accept(
                    reading.respelled,
                    "is read as the number " + NumberText.parse(reading.respelled.text(), reading.mark)
                            + asText.replace(", or keep", "; you can keep"));
        }
        if (kind != Kind.TEXT && markers.first != null) {
            warn.accept(
                    markers.first, "is read as null (%s in all)".formatted(Texts.count(markers.count, "such field")));
        }
        ExampleField odd = kind == Kind.TEXT && target.inferred() ? oddOneOut(reading) : null;
        if (odd != null) {
            warn.accept(
                    odd,
                    "is unlike most values, so the column is text. Correct it, name it with --null, or give --type");
        }
        DateOrder order = kind.hasDate() ? dates.order() : options.dateOrder();
        return new ValueSetter(new Spelling(reading.mark, order, options.zone()), target.declared());
    }

    /** Refuses numbers whose value depends on a decimal mark that is not known. */
    void checkDecimalMark(InputFile file, Target target, MarkHint hint) {
        ExampleField number = numbers.ambiguity(hint);
        if (number != null) {
            String name = target.field().getName();
            String asText = target.inferred() ? " or keep the text with --type '%s=VARCHAR'".formatted(name) : "";
            throw file.error(
                    number.line(),
                    "in column '%s', %s can be read in two ways. Name the decimal mark with --decimal . or --decimal ,%s"
                            .formatted(name, number.quoted(), asText));
        }
    }

    /** The first value that keeps the column from having the type of most of its values. */
    private @Nullable ExampleField oddOneOut(NumberProfile.Reading reading) {
        if (tallies.isEmpty()
                || commonest() == Sort.WORDS
                || tallies.values().stream().anyMatch(tally -> tally.identifiers)) {
            return null;
        }
        for (Map.Entry<Sort, Tally> entry : tallies.entrySet()) {
            if (entry.getKey() != commonest()) {
                return entry.getValue().first;
            }
        }
        return reading.refused != null ? reading.refused : numbers.code();
    }

    private static final class Tally {
        private long count;
        private boolean identifiers;
        private @Nullable ExampleField first;

        void add(String text, long line) {
            count++;
            first = ExampleField.first(first, text, line);
        }
    }
}
