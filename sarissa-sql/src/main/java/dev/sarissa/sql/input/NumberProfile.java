package dev.sarissa.sql.input;

import dev.sarissa.sql.value.NumberText;
import dev.sarissa.sql.value.Numeral;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Reads a column's numbers with both decimal marks, to learn which one it uses. */
final class NumberProfile {
    private static final Pattern CODE = Pattern.compile("\\d+E\\d+");

    private final Reading point = new Reading('.');
    private final Reading comma = new Reading(',');
    private final @Nullable Character given;
    private @Nullable ExampleField twoWays;
    private @Nullable ExampleField code;
    private boolean integers;
    private boolean fractions;

    // What the file as a whole says. Text that is not delimited counts as separated by commas.
    private boolean betweenCommas = true;
    private boolean onlyColumn;
    private @Nullable Character proven;

    NumberProfile(@Nullable Character given) {
        this.given = given;
    }

    /** The column as one mark reads it. */
    static final class Reading {
        final char mark;
        final NumberRange range = new NumberRange();

        /** The first number that this mark cannot read. */
        @Nullable
        ExampleField refused;

        /** The first number with grouped digits or an unusual sign. */
        @Nullable
        ExampleField respelled;

        Reading(char mark) {
            this.mark = mark;
        }

        private void observe(@Nullable Numeral number, String text, long line) {
            if (number == null) {
                refused = ExampleField.first(refused, text, line);
                return;
            }
            range.observe(number);
            if (respelled == null
                    && (number.text().length() != text.length() - (text.charAt(0) == '+' ? 1 : 0)
                            || text.endsWith("-"))) {
                respelled = new ExampleField(text, line);
            }
        }
    }

    /** Returns false if the text is no number. */
    boolean observe(String text, long line) {
        Numeral withPoint = NumberText.parse(text, '.');
        if (withPoint != null && withPoint.isInteger()) {
            integers = true;
        } else if (withPoint != null && !fractions && CODE.matcher(text).matches()) {
            code = ExampleField.first(code, text, line);
        } else {
            fractions = true;
        }
        if (withPoint != null && comma.refused != null) {
            point.observe(withPoint, text, line);
            return true;
        }
        boolean hasNoMark =
                withPoint != null && withPoint.isInteger() && withPoint.text().equals(text);
        Numeral withComma = hasNoMark ? withPoint : NumberText.parse(text, ',');
        if (withPoint == null && withComma == null) {
            if (NumberText.parseNonFinite(text) == null) {
                return false;
            }
            point.range.observeNonFinite();
            comma.range.observeNonFinite();
            return true;
        }
        point.observe(withPoint, text, line);
        comma.observe(withComma, text, line);
        if (withPoint != null && withComma != null && !withPoint.equals(withComma)) {
            twoWays = ExampleField.first(twoWays, text, line);
        }
        return true;
    }

    /** Tells each column of a file its delimiter, and the mark that some column must have and none contradicts. */
    static void shareMark(List<NumberProfile> columns, char delimiter) {
        Set<Character> marks = columns.stream()
                .map(NumberProfile::onlyMark)
                .filter(mark -> mark != null && mark != delimiter)
                .collect(Collectors.toSet());
        for (NumberProfile column : columns) {
            column.betweenCommas = delimiter == ',';
            column.onlyColumn = columns.size() == 1;
            column.proven = marks.size() == 1 ? marks.iterator().next() : null;
        }
    }

    ArrowType type() {
        return oddOneOut() == null ? reading().range.type() : ArrowType.Utf8.INSTANCE;
    }

    /** The first number with another mark, or else one such as 12E3, which is likelier a code if only integers stand beside it. */
    @Nullable
    ExampleField oddOneOut() {
        return reading().refused != null || fractions ? reading().refused : code;
    }

    /** The one mark that reads every number, if the other does not. */
    private @Nullable Character onlyMark() {
        if ((point.refused == null) == (comma.refused == null)) {
            return null;
        }
        return point.refused == null ? '.' : ',';
    }

    /** The likeliest reading, which may be a guess: see {@link #ambiguity}. */
    Reading reading() {
        Character mark = given != null ? given : onlyMark();
        if (mark == null && point.refused != null && comma.refused != null) {
            mark = point.refused.line() > comma.refused.line() ? '.' : ',';
        }
        return Objects.equals(mark != null ? mark : proven, ',') ? comma : point;
    }

    /** A number whose meaning the file does not settle. */
    @Nullable
    ExampleField ambiguity() {
        if (given != null || comma.refused != null) {
            return null;
        } else if (point.refused != null) {
            // Between commas, "1,5" is as likely to be a list.
            return betweenCommas ? point.refused : null;
        } else if (twoWays == null || proven != null) {
            return null;
        }
        // Commas between fields imply a decimal point. One column has none, and 12.500 beside 980 may be 12500.
        boolean pointImplied = betweenCommas && !(onlyColumn && integers);
        return twoWays.text().contains(".") && pointImplied ? null : twoWays;
    }
}
