package dev.sarissa.sql.input;

import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Numeral;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Reads a column's numbers with both decimal marks, to learn which one it uses. */
final class NumberProfile {
    private static final Pattern CODE = Pattern.compile("\\d+E\\d+");

    private final Reading point = new Reading('.');
    private final Reading comma = new Reading(',');
    private final @Nullable Character given;
    private final Sightings twoWays = new Sightings();
    private final Sightings codes = new Sightings();
    private boolean integers;
    private boolean fractions;

    // What the file as a whole says. Text that is not delimited counts as separated by commas.
    private boolean betweenCommas = true;
    private boolean onlyColumn;
    private @Nullable Character proven;

    NumberProfile(@Nullable Character given) {
        this.given = given;
    }

    /** Numbers as one mark reads them, and the type that holds them all unchanged. */
    static final class Reading {
        final char mark;
        final Sightings refused = new Sightings();

        /** Those with grouped digits or an unusual sign. */
        final Sightings respelled = new Sightings();

        private boolean longs = true;
        private boolean integers = true;
        private boolean doubles = true;
        private boolean decimals = true;
        private int wholeDigits;
        private int scale;

        Reading(char mark) {
            this.mark = mark;
        }

        void observe(@Nullable Numeral number, String text, long line) {
            if (number == null) {
                refused.add(text, line);
                return;
            }
            String plain = number.text();
            if (plain.length() != text.length() - (text.startsWith("+") ? 1 : 0) || text.endsWith("-")) {
                respelled.add(text, line);
            }
            int point = number.point();
            longs = longs && number.fitsLong();
            integers = integers && number.isInteger();
            doubles = doubles && number.fitsDouble();
            decimals = decimals && !number.hasExponent();
            wholeDigits = Math.max(wholeDigits, (point < 0 ? plain.length() : point) - (plain.startsWith("-") ? 1 : 0));
            scale = Math.max(scale, point < 0 ? 0 : plain.length() - point - 1);
        }

        void observeNonFinite() {
            longs = false;
            integers = false;
            decimals = false;
        }

        /** Text, if no numeric type holds them all. */
        ArrowType type() {
            if (longs || (doubles && !integers)) {
                return longs ? Fields.BIGINT : Fields.DOUBLE;
            }
            return decimals && wholeDigits + scale <= Fields.DECIMAL_DIGITS_MAX
                    ? new ArrowType.Decimal(Fields.DECIMAL_DIGITS_MAX, scale, 128)
                    : ArrowType.Utf8.INSTANCE;
        }
    }

    /** Returns false if the text is no number. */
    boolean observe(String text, long line) {
        Numeral withPoint = Numeral.parse(text, '.');
        if (withPoint != null && withPoint.isInteger()) {
            integers = true;
        } else if (withPoint != null && !fractions && CODE.matcher(text).matches()) {
            codes.add(text, line);
        } else {
            fractions = true;
        }
        // Once a number has ruled the comma out, the others that a point reads are not tried with it.
        boolean tried = withPoint == null || !comma.refused.any();
        Numeral withComma = tried ? Numeral.parse(text, ',') : null;
        if (withPoint != null || withComma != null) {
            point.observe(withPoint, text, line);
            comma.observe(withComma, text, line);
            if (withPoint != null && withComma != null && !withPoint.equals(withComma)) {
                twoWays.add(text, line);
            }
        } else if (Numeral.parseNonFinite(text) != null) {
            point.observeNonFinite();
            comma.observeNonFinite();
        } else {
            return false;
        }
        return true;
    }

    /** Tells each column of a file its delimiter, and the mark that some column must have and none contradicts. */
    static void shareMark(List<NumberProfile> columns, char delimiter) {
        List<Character> marks = columns.stream()
                .map(NumberProfile::onlyMark)
                .filter(mark -> mark != null && mark != delimiter)
                .distinct()
                .toList();
        for (NumberProfile column : columns) {
            column.betweenCommas = delimiter == ',';
            column.onlyColumn = columns.size() == 1;
            column.proven = marks.size() == 1 ? marks.get(0) : null;
        }
    }

    ArrowType type() {
        return oddOnes().any() ? ArrowType.Utf8.INSTANCE : reading().type();
    }

    /** The numbers with another mark, or else those such as 12E3, which are likelier codes if only integers stand beside them. */
    Sightings oddOnes() {
        return reading().refused.any() || fractions ? reading().refused : codes;
    }

    /** The one mark that reads every number, if the other does not. */
    private @Nullable Character onlyMark() {
        return point.refused.any() == comma.refused.any() ? null : (point.refused.any() ? comma : point).mark;
    }

    /** The likeliest reading, which may be a guess: see {@link #ambiguous}. */
    Reading reading() {
        if (given == null && point.refused.any() && comma.refused.any()) {
            return point.refused.line > comma.refused.line ? point : comma;
        }
        Character mark = given != null ? given : onlyMark();
        return Objects.equals(mark != null ? mark : proven, ',') ? comma : point;
    }

    /** The numbers whose meaning the file does not settle. */
    Sightings ambiguous() {
        // Between commas, "1,5" is as likely to be a list.
        boolean maybeList = point.refused.any() && betweenCommas;
        // Commas between fields imply a decimal point. One column has none, and 12.500 beside 980 may be 12500.
        boolean pointImplied = betweenCommas && !(onlyColumn && integers) && twoWays.text.contains(".");
        boolean pointSettled = !maybeList && (point.refused.any() || proven != null || pointImplied);
        boolean settled = given != null || comma.refused.any() || pointSettled;
        return settled ? new Sightings() : maybeList ? point.refused : twoWays;
    }
}
