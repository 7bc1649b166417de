package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.filter.Lexer.Kind;
import dev.sarissa.internal.filter.Lexer.Token;
import dev.sarissa.internal.metadata.model.Column;
import java.text.ParseException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads SQL predicates by recursive descent.
 *
 * <pre>
 * or        = and {OR and}
 * and       = not {AND not}
 * not       = NOT not | "(" or ")" | condition
 * condition = operand [test] | any other SQL
 * test      = ("=" | "!=" | "&lt;&gt;" | "&lt;" | "&lt;=" | "&gt;" | "&gt;=") operand
 *           | IS [NOT] (NULL | TRUE | FALSE)
 *           | [NOT] IN "(" operand {"," operand} ")"
 *           | [NOT] BETWEEN operand AND operand
 *           | [NOT] LIKE string [ESCAPE string]
 * </pre>
 *
 * <p>A condition is first read by this grammar, which throws {@link ParseException} where it does not apply. The parser
 * then goes back, and leaves that one condition to {@link SqlConditionParser}. So a comparison means the same, and prunes
 * as well, whatever it is joined with.
 *
 * <p>It is written by hand because a general SQL parser would have to be loaded by every command. With this one a list
 * of 100,000 values costs little more than reading it, and every error knows its place.
 */
final class Parser {
    static final int LENGTH_MAX = 16 << 20;
    static final int NESTING_MAX = 200;

    private static final String EXPECTED_END = "Expected AND, OR or the end of the predicate.";
    private static final String EXPECTED_TEST = "Expected a comparison, IN, BETWEEN, IS or LIKE.";
    private static final Map<String, Comparison> COMPARISONS = Map.of(
            "=", Comparison.EQUAL,
            "==", Comparison.EQUAL,
            "!=", Comparison.NOT_EQUAL,
            "<>", Comparison.NOT_EQUAL,
            "<", Comparison.LESS,
            "<=", Comparison.AT_MOST,
            ">", Comparison.GREATER,
            ">=", Comparison.AT_LEAST);

    private final Lexer lexer;
    private final OperandParser operands;
    private final SqlConditionParser others;
    private @Nullable BitSet operandParentheses;
    private int nesting;

    private Parser(String sql, List<Column> columns) {
        lexer = new Lexer(sql);
        operands = new OperandParser(lexer, columns);
        others = new SqlConditionParser(lexer, operands);
    }

    static Expression parse(String sql, List<Column> columns) {
        if (sql.length() > LENGTH_MAX) {
            throw new InvalidInputException("The predicate has " + sql.length() + " characters, and the limit is "
                    + LENGTH_MAX + ". Split it into several.");
        }
        Parser parser = new Parser(sql, columns);
        Expression expression = parser.or();
        Token rest = parser.lexer.peek();
        if (rest.kind() != Kind.END) {
            throw parser.lexer.error(rest.start(), EXPECTED_END);
        }
        return expression;
    }

    static void checkNesting(Lexer lexer, Token token, int nesting) {
        if (nesting > NESTING_MAX) {
            throw lexer.error(
                    token.start(),
                    "Parentheses and NOT nest at most " + NESTING_MAX + " deep. Use IN for a long list.");
        }
    }

    private Expression or() {
        List<Expression> alternatives = new ArrayList<>();
        do {
            alternatives.add(and());
        } while (lexer.accept("OR"));
        return Expressions.or(alternatives);
    }

    private Expression and() {
        List<Expression> conditions = new ArrayList<>();
        do {
            conditions.add(not());
        } while (lexer.accept("AND"));
        return Expressions.and(conditions);
    }

    private Expression not() {
        Token first = lexer.peek();
        if (!first.is("NOT") && (!first.is("(") || opensOperand(first))) {
            return condition();
        }
        checkNesting(lexer, lexer.take(), ++nesting);
        Expression inner = first.is("NOT") ? Expressions.not(not()) : or();
        if (first.is("(") && !lexer.accept(")")) {
            throw lexer.error(lexer.peek().start(), "Expected ).");
        }
        nesting--;
        return inner;
    }

    /**
     * Whether the condition goes on after the parenthesis that closes this one, as in {@code (a + b) > 3}. The first call
     * answers that for the rest of the predicate, so that deep nesting does not read the same text again and again.
     */
    private boolean opensOperand(Token parenthesis) {
        if (operandParentheses == null) {
            operandParentheses = new BitSet();
            Deque<Token> open = new ArrayDeque<>();
            for (Token token = lexer.take(); token.kind() != Kind.END; token = lexer.take()) {
                if (token.is("(")) {
                    open.push(token);
                    checkNesting(lexer, token, open.size());
                } else if (token.is(")") && !open.isEmpty()) {
                    operandParentheses.set(open.pop().start(), !lexer.peek().endsCondition());
                }
            }
            lexer.rewind(parenthesis);
        }
        return operandParentheses.get(parenthesis.start());
    }

    private Expression condition() {
        Token first = lexer.peek();
        try {
            Unbound<Expression> test = test(operand(), first.start());
            if (!lexer.peek().endsCondition()) {
                throw new ParseException(EXPECTED_END, lexer.peek().start());
            }
            return test.bind();
        } catch (ParseException beyondGrammar) {
            lexer.rewind(first);
            return others.read(beyondGrammar);
        }
    }

    private Unbound<Expression> test(Unbound<Operand> left, int start) throws ParseException {
        Token next = lexer.peek();
        if (next.endsCondition()) {
            return () -> alone(left.bind(), start);
        }
        Comparison comparison = next.kind() == Kind.SYMBOL ? COMPARISONS.get(next.text()) : null;
        if (comparison != null) {
            lexer.take();
            int place = lexer.peek().start();
            Unbound<Operand> right = operand();
            return () -> compare(left.bind(), comparison, right.bind(), place);
        }
        boolean is = lexer.accept("IS");
        boolean negated = lexer.accept("NOT");
        Unbound<Expression> test;
        if (is) {
            test = is(left, start);
        } else if (lexer.accept("IN")) {
            test = in(left);
        } else if (lexer.accept("BETWEEN")) {
            test = between(left);
        } else if (lexer.accept("LIKE")) {
            test = like(left, start);
        } else {
            throw new ParseException(
                    negated ? "Expected IN, BETWEEN or LIKE." : EXPECTED_TEST,
                    lexer.peek().start());
        }
        return negated ? () -> Expressions.not(test.bind()) : test;
    }

    private Expression alone(Operand operand, int start) {
        try {
            return Expressions.compare(operand, Comparison.EQUAL, new Literal.Bool(true));
        } catch (InvalidInputException notBoolean) {
            throw lexer.error(start, "This is not a boolean. " + EXPECTED_TEST);
        }
    }

    private Expression compare(Operand left, Comparison comparison, Operand right, int place) throws ParseException {
        if (isNested(left) && isNested(right)) {
            throw new ParseException("The core cannot compare lists, maps or structs.", place);
        }
        return at(place, () -> Expressions.compare(left, comparison, right));
    }

    private static boolean isNested(Operand operand) {
        return operand instanceof Reference column && column.type().family() == ValueType.Family.OTHER;
    }

    private Unbound<Expression> is(Unbound<Operand> left, int start) throws ParseException {
        Token value = lexer.take();
        if (value.is("NULL")) {
            return () -> Expressions.isNull(left.bind());
        }
        if (!value.is("TRUE") && !value.is("FALSE")) {
            throw new ParseException("Expected NULL, TRUE or FALSE.", value.start());
        }
        return () -> Expressions.and(List.of(
                Expressions.not(Expressions.isNull(left.bind())),
                compare(left.bind(), Comparison.EQUAL, new Literal.Bool(value.is("TRUE")), start)));
    }

    private Unbound<Expression> in(Unbound<Operand> left) throws ParseException {
        lexer.expect("(");
        if (lexer.peek().is(")")) {
            // DuckDB takes an empty list, so a program that forgot to fill one would delete every row with NOT IN.
            throw lexer.error(lexer.peek().start(), "Expected a column or a value.");
        }
        List<Item> items = new ArrayList<>();
        do {
            items.add(item());
        } while (lexer.accept(","));
        lexer.expect(")");
        return () -> orBlame(left.bind(), items, Expressions::in);
    }

    private Unbound<Expression> between(Unbound<Operand> left) throws ParseException {
        Item low = item();
        lexer.expect("AND");
        List<Item> items = List.of(low, item());
        return () -> orBlame(left.bind(), items, (value, ends) -> Expressions.between(value, ends.get(0), ends.get(1)));
    }

    private Unbound<Expression> like(Unbound<Operand> left, int start) throws ParseException {
        int place = lexer.peek().start();
        String pattern = lexer.accept("NULL") ? null : string();
        String escape = pattern != null && lexer.accept("ESCAPE") ? string() : "";
        return () -> {
            if (!(left.bind() instanceof Reference column)) {
                throw new ParseException("Expected a column before LIKE.", start);
            }
            return pattern == null ? Constant.NULL : at(place, () -> Expressions.like(column, pattern, escape));
        };
    }

    private String string() throws ParseException {
        Token token = lexer.take();
        if (token.kind() != Kind.STRING) {
            throw new ParseException("Expected a string in single quotes.", token.start());
        }
        return token.text();
    }

    /** An operand of IN or BETWEEN, and its index in the predicate. */
    private record Item(int place, Unbound<Operand> operand) {}

    private Item item() throws ParseException {
        return new Item(lexer.peek().start(), operand());
    }

    /** An operand in any number of parentheses. */
    private Unbound<Operand> operand() throws ParseException {
        int open = 0;
        while (lexer.peek().is("(")) {
            checkNesting(lexer, lexer.take(), nesting + ++open);
        }
        Unbound<Operand> operand = operands.operand();
        for (; open > 0; open--) {
            lexer.expect(")");
        }
        return operand;
    }

    /** Builds an expression, and points any error at {@code place}. */
    private Expression at(int place, Supplier<Expression> build) {
        try {
            return build.get();
        } catch (InvalidInputException e) {
            throw lexer.error(place, e);
        }
    }

    /** Builds an expression, and points any error at the first item that cannot be compared with {@code left}. */
    private Expression orBlame(Operand left, List<Item> items, BiFunction<Operand, List<Operand>, Expression> build)
            throws ParseException {
        List<Operand> bound = new ArrayList<>(items.size());
        for (Item item : items) {
            bound.add(item.operand().bind());
        }
        try {
            return build.apply(left, bound);
        } catch (InvalidInputException e) {
            for (int i = 0; i < items.size(); i++) {
                compare(left, Comparison.EQUAL, bound.get(i), items.get(i).place());
            }
            throw e;
        }
    }
}
