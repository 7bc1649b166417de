package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.filter.Lexer.Kind;
import dev.sarissa.internal.filter.Lexer.Token;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.types.NearNames;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Reads literals, and names of columns and their fields. */
final class OperandParser {
    /** Enough to write out any double. It bounds the cost of exact arithmetic, as does the same limit on exponents. */
    static final int NUMBER_DIGITS_MAX = 1100;

    /** SQL takes a fraction with more digits than this for a DOUBLE. */
    private static final int DECIMAL_DIGITS_MAX = 38;

    private static final int SHOWN_NAME_CHARS = 100;
    private static final List<String> RESERVED = List.of("AND", "OR", "NOT", "IN", "IS", "LIKE", "BETWEEN");

    private final Lexer lexer;
    private final List<Column> columns;
    private final List<Field> fields;

    OperandParser(Lexer lexer, List<Column> columns) {
        this.lexer = lexer;
        this.columns = columns;
        this.fields = columns.stream().map(Column::field).toList();
    }

    Operand operand() {
        Token token = lexer.take();
        if (token.is("-") || token.is("+")) {
            Token digits = lexer.take();
            if (digits.kind() != Kind.NUMBER) {
                throw lexer.error(digits.start(), "Expected a number after the sign.");
            }
            return number(digits, token.is("-"));
        }
        return switch (token.kind()) {
            case NUMBER -> number(token, false);
            case STRING -> lexer.accept("::") ? typed(lexer.take(), token) : new Literal.Text(token.text());
            case QUOTED_NAME -> reference(token);
            case WORD -> word(token);
            case SYMBOL, END -> throw lexer.error(token.start(), "Expected a column or a value.");
        };
    }

    private Operand word(Token token) {
        if (token.is("NULL")) {
            return Literal.NULL;
        }
        if (token.is("TRUE") || token.is("FALSE")) {
            return new Literal.Bool(token.is("TRUE"));
        }
        if (RESERVED.stream().anyMatch(token::is)) {
            throw lexer.error(
                    token.start(), "Expected a column or a value. Put a keyword in double quotes to name one.");
        }
        if (lexer.peek().is("(")) {
            throw lexer.error(token.start(), "A predicate cannot call functions. Compare columns with values.");
        }
        if (lexer.peek().kind() == Kind.STRING && isTypeName(token)) {
            return typed(token, lexer.take());
        }
        return reference(token);
    }

    private static boolean isTypeName(Token token) {
        return Stream.of("DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIME", "DOUBLE", "FLOAT", "X")
                .anyMatch(token::is);
    }

    private Literal typed(Token type, Token string) {
        if (!isTypeName(type)) {
            throw lexer.error(type.start(), "Expected DATE, TIMESTAMP, TIMESTAMPTZ, TIME, DOUBLE or FLOAT.");
        }
        try {
            return switch (type.text().toUpperCase(Locale.ROOT)) {
                case "DATE" -> Times.date(string.text());
                case "TIMESTAMP" -> Times.timestamp(string.text());
                case "TIMESTAMPTZ" -> Times.instant(string.text());
                case "TIME" -> Times.time(string.text());
                case "X" -> hex(string.text());
                default ->
                    Literals.nonFinite(string.text())
                            .orElseThrow(() -> new InvalidInputException(
                                    "Expected 'NaN', 'Infinity' or '-Infinity'. Write other numbers without quotes."));
            };
        } catch (InvalidInputException e) {
            throw lexer.error(string.start(), String.valueOf(e.getMessage()));
        }
    }

    private static Literal hex(String digits) {
        if (digits.length() % 2 != 0 || !digits.chars().allMatch(HexFormat::isHexDigit)) {
            throw new InvalidInputException("Expected pairs of hexadecimal digits, as in X'00ff'.");
        }
        return new Literal.Binary(HexFormat.of().parseHex(digits));
    }

    private Literal number(Token token, boolean negative) {
        String text = token.text();
        int exponent = Math.max(text.indexOf('e'), text.indexOf('E'));
        if (text.length() > NUMBER_DIGITS_MAX
                || (exponent >= 0 && Math.abs(Double.parseDouble(text.substring(exponent + 1))) > NUMBER_DIGITS_MAX)) {
            throw lexer.error(
                    token.start(), "A number's length and its exponent are at most " + NUMBER_DIGITS_MAX + ".");
        }
        BigDecimal value = new BigDecimal(text);
        boolean isDouble = exponent >= 0 || (text.contains(".") && text.length() - 1 > DECIMAL_DIGITS_MAX);
        return new Literal.Numeric(negative ? value.negate() : value, isDouble);
    }

    private Reference reference(Token first) {
        Column column = columns.get(find(first, fields, "column"));
        Field field = column.field();
        List<Integer> path = new ArrayList<>();
        while (lexer.accept(".")) {
            Token name = lexer.take();
            if (!(field.getType() instanceof ArrowType.Struct)) {
                throw lexer.error(name.start(), "'" + field.getName() + "' is not a struct, so it has no fields.");
            }
            if (name.kind() != Kind.WORD && name.kind() != Kind.QUOTED_NAME) {
                throw lexer.error(name.start(), "Expected the name of a field.");
            }
            int position = find(name, field.getChildren(), "field");
            path.add(position);
            field = field.getChildren().get(position);
        }
        return Reference.to(column, path);
    }

    /** An exact match wins. A name without quotes may otherwise differ in case, if only one candidate does. */
    private int find(Token name, List<Field> candidates, String what) {
        List<Integer> loose = new ArrayList<>();
        for (int i = 0; i < candidates.size(); i++) {
            String candidate = candidates.get(i).getName();
            if (name.text().equals(candidate)) {
                return i;
            }
            if (name.is(candidate)) {
                loose.add(i);
            }
        }
        if (loose.size() == 1) {
            return loose.get(0);
        }
        List<String> names = candidates.stream().map(Field::getName).toList();
        if (loose.size() > 1) {
            throw lexer.error(
                    name.start(),
                    "'%s' could be '%s' or '%s'. Write it in the same case as the one you mean."
                            .formatted(name.text(), names.get(loose.get(0)), names.get(loose.get(1))));
        }
        String shown = name.text().substring(0, Math.min(name.text().length(), SHOWN_NAME_CHARS));
        throw lexer.error(name.start(), "There is no " + what + " '" + shown + "'." + advice(name, names));
    }

    private static String advice(Token name, List<String> names) {
        for (String candidate : names) {
            int length = name.text().length();
            if (name.kind() == Kind.WORD
                    && candidate.startsWith(name.text())
                    && !Character.isUnicodeIdentifierPart(candidate.charAt(length))) {
                return " Put a name such as \"" + candidate + "\" in double quotes.";
            }
        }
        String suggestion = NearNames.suggest(name.text(), names);
        return suggestion.isEmpty() ? " If it is a string, put it in single quotes." : suggestion;
    }
}
