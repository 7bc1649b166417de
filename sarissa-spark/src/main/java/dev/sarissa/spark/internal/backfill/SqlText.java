package dev.sarissa.spark.internal.backfill;

import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Compares expressions by their words. Spark's rendering of a parsed one leaves out subqueries, and varies by release. */
final class SqlText {
    /** A comment, a quoted text as group 1, or any other word or sign as group 2. */
    private static final Pattern TOKEN = Pattern.compile(
            "--[^\\r\\n]*+|/\\*.*?\\*/"
                    + "|([rR]'[^']*+'|[rR]\"[^\"]*+\"|(?:'(?:[^'\\\\]++|\\\\.)*+')++|(?:\"(?:[^\"\\\\]++|\\\\.)*+\")++|`[^`]*+`)"
                    + "|(\\w++|\\S)",
            Pattern.DOTALL);

    private SqlText() {}

    /** An expression with no comment and one layout, and in lower case outside quotes. */
    static String normalized(String expression) {
        return TOKEN.matcher(expression)
                .results()
                .filter(token -> token.group(1) != null || token.group(2) != null)
                .map(token ->
                        token.group(1) != null ? token.group() : token.group().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(" "));
    }
}
