package dev.sarissa.sql.input;

import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Numeral;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Finds the type that holds a set of numbers unchanged. */
final class NumberRange {
    private boolean longs = true;
    private boolean integers = true;
    private boolean doubles = true;
    private boolean decimals = true;
    private int wholeDigits;
    private int scale;

    void observe(Numeral number) {
        String text = number.text();
        int point = number.point();
        longs = longs && number.fitsLong();
        integers = integers && number.isInteger();
        doubles = doubles && number.fitsDouble();
        decimals = decimals && !number.hasExponent();
        wholeDigits = Math.max(wholeDigits, (point < 0 ? text.length() : point) - (text.charAt(0) == '-' ? 1 : 0));
        scale = Math.max(scale, point < 0 ? 0 : text.length() - point - 1);
    }

    void observeNonFinite() {
        longs = false;
        integers = false;
        decimals = false;
    }

    /** Text, if no numeric type holds them all. */
    ArrowType type() {
        if (longs) {
            return Fields.BIGINT;
        } else if (doubles && !integers) {
            return Fields.DOUBLE;
        } else if (decimals && wholeDigits + scale <= Fields.DECIMAL_DIGITS_MAX) {
            return new ArrowType.Decimal(Fields.DECIMAL_DIGITS_MAX, scale, 128);
        }
        return ArrowType.Utf8.INSTANCE;
    }
}
