package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.filter.Lexer.Kind;
import dev.sarissa.internal.filter.Lexer.Token;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.StateTest;
import dev.sarissa.types.NearNames;
import java.math.BigDecimal;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.Arrays;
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
    private static final List<String> CLOCK =
            List.of("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP");

    private final Lexer lexer;
    private final List<Column> columns;
    private final List<Field> fields;

    OperandParser(Lexer lexer, List<Column> columns) {
        this.lexer = lexer;
        this.columns = columns;
        this.fields = columns.stream().map(Column::field).toList();
    }

    Unbound<Operand> operand() throws ParseException {
        Token token = lexer.take();
        if (token.is("-") || token.is("+")) {
            Token digits = lexer.take();
            if (digits.kind() != Kind.NUMBER) {
                throw new ParseException("Expected a number after the sign.", digits.start());
            }
            return () -> number(digits, token.is("-"));
        }
        return switch (token.kind()) {
            case NUMBER -> () -> number(token, false);
            case STRING -> lexer.accept("::") ? cast(token, lexer.take()) : () -> new Literal.Text(token.text());
            case QUOTED_NAME -> reference(token);
            case WORD -> word(token);
            case SYMBOL, OTHER_LITERAL, END -> throw new ParseException("Expected a column or a value.", token.start());
        };
    }

    private Unbound<Operand> word(Token token) throws ParseException {
        if (token.is("NULL")) {
            return () -> Literal.NULL;
        }
        if (token.is("TRUE") || token.is("FALSE")) {
            return () -> new Literal.Bool(token.is("TRUE"));
        }
        if (RESERVED.stream().anyMatch(token::is)) {
            throw new ParseException(
                    "Expected a column or a value. Put a keyword in double quotes to name one.", token.start());
        }
        if (lexer.peek().is("(")) {
            return stateTest(token);
        }
        if (lexer.peek().kind() == Kind.STRING && isTypeName(token)) {
            return cast(lexer.take(), token);
        }
        if (lexer.peek().kind() == Kind.WORD && startsName(token)) {
            // In "first name = 'Ada'", the advice to quote the name helps more than a syntax error at its second word.
            column(token);
        }
        return reference(token);
    }

    private Unbound<Operand> stateTest(Token function) throws ParseException {
        StateTest test = Arrays.stream(StateTest.values())
                .filter(known -> function.is(known.name()))
                .findFirst()
                .orElseThrow(() -> new ParseException("The core cannot call functions.", function.start()));
        lexer.take();
        Token name = lexer.take();
        if (!name.isName() || !lexer.accept(")")) {
            throw lexer.error(name.start(), "Expected the name of a computed column, and then ).");
        }
        Column column = column(name);
        if (!column.isComputed()) {
            throw lexer.error(
                    name.start(),
                    "'%s' is not a computed column: no backfill has written it.".formatted(column.name()));
        }
        return () -> Reference.to(test.on(column), List.of());
    }

    private static boolean isTypeName(Token token) {
        return Stream.of("DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIME", "DOUBLE", "FLOAT", "X")
                .anyMatch(token::is);
    }

    private Unbound<Operand> cast(Token string, Token type) throws ParseException {
        if (!isTypeName(type)) {
            throw new ParseException("Expected DATE, TIMESTAMP, TIMESTAMPTZ, TIME, DOUBLE or FLOAT.", type.start());
        }
        return () -> typed(type, string);
    }

    private Literal typed(Token type, Token string) {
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
            throw lexer.error(string.start(), e);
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

    private Unbound<Operand> reference(Token first) throws ParseException {
        List<Token> names = new ArrayList<>();
        while (lexer.accept(".")) {
            if (!lexer.peek().isName()) {
                throw new ParseException(
                        "Expected the name of a field.", lexer.peek().start());
            }
            names.add(lexer.take());
        }
        return () -> bind(column(first), names);
    }

    Column column(Token name) {
        return columns.get(find(name, fields, "column"));
    }

    private Reference bind(Column column, List<Token> names) throws ParseException {
        Field field = column.field();
        List<Integer> path = new ArrayList<>();
        for (Token name : names) {
            if (field.getType() instanceof ArrowType.Map) {
                throw new ParseException("The core cannot look into maps.", name.start());
            }
            if (!(field.getType() instanceof ArrowType.Struct)) {
                throw lexer.error(name.start(), "'" + field.getName() + "' is not a struct, so it has no fields.");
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

    /** Whether the predicate spells, from this word on, a longer name that is a column's. */
    private boolean startsName(Token word) {
        return fields.stream()
                .map(Field::getName)
                .anyMatch(name -> name.startsWith(word.text() + " ") && lexer.continuesAs(word, name));
    }

    private static String advice(Token name, List<String> names) {
        if (CLOCK.stream().anyMatch(name::is)) {
            return " A filter cannot read the clock. Write the time as a value.";
        }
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
