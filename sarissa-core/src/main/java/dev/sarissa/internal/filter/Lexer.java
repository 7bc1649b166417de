package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import java.util.List;

/** Splits a predicate into tokens, one ahead of the parser, and makes errors that point into it. */
final class Lexer {
    private static final List<String> SYMBOLS =
            List.of("<=", ">=", "<>", "!=", "==", "::", "<", ">", "=", "(", ")", ",", ".", "-", "+");
    private static final int CONTEXT_CHARS = 40;

    enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        END
    }

    /** Its text is without quotes, and {@code start} is its index in the predicate. */
    record Token(Kind kind, String text, int start) {
        /** Whether it is this keyword or symbol. */
        boolean is(String expected) {
            return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(expected);
        }
    }

    private final String sql;
    private int at;
    private Token next;

    Lexer(String sql) {
        this.sql = sql;
        this.next = scan();
    }

    Token peek() {
        return next;
    }

    Token take() {
        Token taken = next;
        next = scan();
        return taken;
    }

    /** Takes the next token if it is this keyword or symbol. */
    boolean accept(String expected) {
        boolean found = next.is(expected);
        if (found) {
            take();
        }
        return found;
    }

    void expect(String expected) {
        if (!accept(expected)) {
            throw error(next.start(), "Expected " + expected + ".");
        }
    }

    /** An error with the problem, the text around {@code index}, and a caret under it. */
    InvalidInputException error(int index, String problem) {
        int from = Math.max(0, index - CONTEXT_CHARS);
        int to = Math.min(sql.length(), index + CONTEXT_CHARS);
        String before = (from > 0 ? "..." : "") + printable(sql.substring(from, index));
        String after = printable(sql.substring(index, to)) + (to < sql.length() ? "..." : "");
        return new InvalidInputException("In the predicate, at character " + (sql.codePointCount(0, index) + 1) + ": "
                + printable(problem) + "\n  " + before + after + "\n  "
                + " ".repeat(before.codePointCount(0, before.length())) + "^");
    }

    private static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cs}]", " ");
    }

    private Token scan() {
        while (at < sql.length() && Character.isWhitespace(sql.charAt(at))) {
            at++;
        }
        int start = at;
        if (at == sql.length()) {
            return new Token(Kind.END, "", start);
        }
        char first = sql.charAt(at);
        if (first == '\'' || first == '"' || first == '`') {
            return new Token(first == '\'' ? Kind.STRING : Kind.QUOTED_NAME, quoted(first), start);
        }
        if (isDigit(at) || (first == '.' && isDigit(at + 1))) {
            return number();
        }
        if (isWordPart(at)) {
            while (isWordPart(at)) {
                at += Character.charCount(sql.codePointAt(at));
            }
            return new Token(Kind.WORD, sql.substring(start, at), start);
        }
        for (String symbol : SYMBOLS) {
            if (sql.startsWith(symbol, at)) {
                at += symbol.length();
                return new Token(Kind.SYMBOL, symbol, start);
            }
        }
        throw error(
                start,
                "Unexpected '" + Character.toString(sql.codePointAt(at))
                        + "'. A predicate is made of comparisons, IN, BETWEEN, IS NULL, LIKE, AND, OR and NOT.");
    }

    /** The text up to the closing quote, where a doubled quote stands for one. */
    private String quoted(char quote) {
        int start = at;
        StringBuilder text = new StringBuilder();
        while (true) {
            int end = sql.indexOf(quote, at + 1);
            if (end < 0) {
                throw error(start, "This quote is never closed.");
            }
            text.append(sql, at + 1, end);
            at = end + 1;
            if (charAt(at) != quote) {
                return text.toString();
            }
            text.append(quote);
        }
    }

    private Token number() {
        int start = at;
        skipDigits();
        if (charAt(at) == '.') {
            at++;
            skipDigits();
        }
        int exponent = at + (charAt(at + 1) == '+' || charAt(at + 1) == '-' ? 2 : 1);
        if ((charAt(at) == 'e' || charAt(at) == 'E') && isDigit(exponent)) {
            at = exponent;
            skipDigits();
        }
        if (isWordPart(at)) {
            throw error(start, "This is not a number. Put a name that starts with a digit in double quotes.");
        }
        return new Token(Kind.NUMBER, sql.substring(start, at), start);
    }

    private void skipDigits() {
        while (isDigit(at)) {
            at++;
        }
    }

    private char charAt(int index) {
        return index < sql.length() ? sql.charAt(index) : ' ';
    }

    private boolean isDigit(int index) {
        return charAt(index) >= '0' && charAt(index) <= '9';
    }

    private boolean isWordPart(int index) {
        if (index >= sql.length()) {
            return false;
        }
        int character = sql.codePointAt(index);
        return Character.isUnicodeIdentifierPart(character) && !Character.isIdentifierIgnorable(character);
    }
}
