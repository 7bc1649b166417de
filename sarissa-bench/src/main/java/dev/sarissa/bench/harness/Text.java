package dev.sarissa.bench.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** Figures as the report prints them, to three significant digits. */
public final class Text {
    private Text() {}

    public static String number(double value) {
        if (value >= 1000 || !Double.isFinite(value)) {
            return String.format(Locale.ROOT, "%,.0f", value);
        }
        return new BigDecimal(value, new MathContext(3)).stripTrailingZeros().toPlainString();
    }

    public static String times(double ratio) {
        return number(ratio) + "×";
    }

    public static String seconds(double seconds) {
        return seconds < 1 ? number(seconds * 1000) + " ms" : number(seconds) + " s";
    }

    public static String bytes(double bytes) {
        List<String> units = List.of("B", "KiB", "MiB", "GiB", "TiB");
        int unit = 0;
        double value = bytes;
        for (; value >= 1024 && unit < units.size() - 1; unit++) {
            value /= 1024;
        }
        return number(value) + " " + units.get(unit);
    }
}
