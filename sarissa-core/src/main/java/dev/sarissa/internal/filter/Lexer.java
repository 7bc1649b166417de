package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import java.text.ParseException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits a predicate into tokens, one ahead of the parser, and makes errors that point into it. Of the SQL that the core
 * cannot read, it knows the comments and the quotes, since an AND inside those joins no conditions.
 */
final class Lexer {
    private static final List<String> LONG_SYMBOLS = List.of("<=", ">=", "<>", "!=", "==", "::");
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\d_]*)?\\$");
    private static final Pattern OTHER_NUMBER = Pattern.compile("0[xX]\\w+|0[bB][01_]+|[\\d.]+_\\d[\\d_.]*");
    private static final int CONTEXT_CHARS = 40;

    enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        /** A string or a number in a form that the core does not read, such as {@code E'a\n'} or {@code 1_000}. */
        OTHER_LITERAL,
        END
    }

    /** Its text is without quotes. {@code start} and {@code end} are indexes in the predicate. */
    record Token(Kind kind, String text, int start, int end) {
        /** Whether it is this keyword or symbol. */
        boolean is(String expected) {
            return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(expected);
        }

        boolean isName() {
            return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
        }

        boolean endsCondition() {
            return kind == Kind.END || is("AND") || is("OR") || is(")");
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

    void expect(String expected) throws ParseException {
        if (!accept(expected)) {
            throw new ParseException("Expected " + expected + ".", next.start());
        }
    }

    /** Goes back to a token that was taken before. */
    void rewind(Token token) {
        next = token;
        at = token.end();
    }

    /** Whether the predicate has this text where a token starts. */
    boolean continuesAs(Token token, String text) {
        return sql.startsWith(text, token.start());
    }

    /** The text of consecutive tokens, with the backticks around names turned into the standard's double quotes. */
    String standardText(List<Token> tokens) {
        StringBuilder text = new StringBuilder();
        int copied = tokens.get(0).start();
        for (Token token : tokens) {
            if (token.kind() == Kind.QUOTED_NAME) {
                text.append(sql, copied, token.start());
                text.append('"').append(token.text().replace("\"", "\"\"")).append('"');
                copied = token.end();
            }
        }
        return text.append(sql, copied, tokens.get(tokens.size() - 1).end()).toString();
    }

    InvalidInputException error(ParseException failure) {
        return error(failure.getErrorOffset(), failure);
    }

    InvalidInputException error(int index, Exception failure) {
        return error(index, String.valueOf(failure.getMessage()));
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
        skipSpace();
        int start = at;
        if (at == sql.length()) {
            return from(start, Kind.END);
        }
        char first = sql.charAt(at);
        if (first == '\'' || first == '"' || first == '`') {
            String text = quoted(first);
            return new Token(first == '\'' ? Kind.STRING : Kind.QUOTED_NAME, text, start, at);
        }
        if (isDigit(at) || (first == '.' && isDigit(at + 1))) {
            return number();
        }
        if (skipOtherString()) {
            return from(start, Kind.OTHER_LITERAL);
        }
        if (isWordPart(at)) {
            while (isWordPart(at)) {
                at += Character.charCount(sql.codePointAt(at));
            }
            return from(start, Kind.WORD);
        }
        if (first == ';' || first < ' ' || first > '~') {
            throw error(
                    start,
                    "Unexpected '" + Character.toString(sql.codePointAt(at)) + "'. A predicate is one SQL expression.");
        }
        at += LONG_SYMBOLS.contains(sql.substring(at, Math.min(sql.length(), at + 2))) ? 2 : 1;
        return from(start, Kind.SYMBOL);
    }

    private Token from(int start, Kind kind) {
        return new Token(kind, sql.substring(start, at), start, at);
    }

    /** Skips white space and comments. Block comments nest. */
    private void skipSpace() {
        int opened = 0;
        int depth = 0;
        while (at < sql.length()) {
            if (sql.startsWith("/*", at)) {
                opened = depth++ == 0 ? at : opened;
                at += 2;
            } else if (depth > 0 && sql.startsWith("*/", at)) {
                depth--;
                at += 2;
            } else if (depth > 0 || Character.isWhitespace(sql.charAt(at))) {
                at++;
            } else if (sql.startsWith("--", at)) {
                while (at < sql.length() && sql.charAt(at) != '\n' && sql.charAt(at) != '\r') {
                    at++;
                }
            } else {
                return;
            }
        }
        if (depth > 0) {
            throw error(opened, "This comment is never closed.");
        }
    }

    /** Skips {@code E'…'}, in which a backslash escapes, or {@code $tag$…$tag$}, if one starts here. */
    private boolean skipOtherString() {
        String closing = "'";
        int end = at + 2;
        if (Character.toUpperCase(charAt(at)) == 'E' && charAt(at + 1) == '\'') {
            while (end < sql.length() && (charAt(end) != '\'' || charAt(end + 1) == '\'')) {
                end += charAt(end) == '\\' || charAt(end) == '\'' ? 2 : 1;
            }
        } else if (charAt(at) == '$') {
            closing = match(DOLLAR_QUOTE, at);
            end = sql.indexOf(closing, at + closing.length());
        } else {
            return false;
        }
        if (end < 0 || end >= sql.length()) {
            throw error(at, "This quote is never closed.");
        }
        at = end + closing.length();
        return !closing.isEmpty();
    }

    /** The text at an index that matches a pattern, or the empty string. */
    private String match(Pattern pattern, int index) {
        Matcher matcher = pattern.matcher(sql).region(index, sql.length());
        return matcher.lookingAt() ? matcher.group() : "";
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
        if (!isWordPart(at)) {
            return from(start, Kind.NUMBER);
        }
        at = start + match(OTHER_NUMBER, start).length();
        if (at == start) {
            throw error(start, "This is not a number. Put a name that starts with a digit in double quotes.");
        }
        return from(start, Kind.OTHER_LITERAL);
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
