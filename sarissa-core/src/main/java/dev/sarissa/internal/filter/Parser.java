package dev.sarissa.internal.filter;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.filter.Lexer.Kind;
import dev.sarissa.internal.filter.Lexer.Token;
import dev.sarissa.internal.metadata.model.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads SQL predicates by recursive descent.
 *
 * <pre>
 * or        = and {OR and}
 * and       = not {AND not}
 * not       = NOT not | "(" or ")" | operand [test]
 * test      = ("=" | "!=" | "&lt;&gt;" | "&lt;" | "&lt;=" | "&gt;" | "&gt;=") operand
 *           | IS [NOT] (NULL | TRUE | FALSE)
 *           | [NOT] IN "(" operand {"," operand} ")"
 *           | [NOT] BETWEEN operand AND operand
 *           | [NOT] LIKE string [ESCAPE string]
 * </pre>
 *
 * <p>It is written by hand because the language is this small, while a general SQL parser would have to be loaded by
 * every command and then have most of what it accepts refused. This one takes a single pass with one token of
 * lookahead, so a list of 100,000 values costs no more than reading it, and it knows the place of every error.
 */
final class Parser {
    static final int LENGTH_MAX = 16 << 20;
    static final int NESTING_MAX = 200;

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
    private int nesting;

    private Parser(String sql, List<Column> columns) {
        lexer = new Lexer(sql);
        operands = new OperandParser(lexer, columns);
    }

    static Expression parse(String sql, List<Column> columns) {
        if (sql.length() > LENGTH_MAX) {
            throw new InvalidInputException("The predicate has " + sql.length() + " characters, and the limit is "
                    + LENGTH_MAX + ". Split it into several.");
        }
        Parser parser = new Parser(sql, columns);
        Expression expression = parser.or(parser.not());
        Token rest = parser.lexer.peek();
        if (rest.kind() != Kind.END) {
            throw parser.lexer.error(rest.start(), "Expected AND, OR or the end of the predicate.");
        }
        return expression;
    }

    private Expression or(Expression first) {
        List<Expression> alternatives = new ArrayList<>(List.of(and(first)));
        while (lexer.accept("OR")) {
            alternatives.add(and(not()));
        }
        return Expressions.or(alternatives);
    }

    private Expression and(Expression first) {
        List<Expression> conditions = new ArrayList<>(List.of(first));
        while (lexer.accept("AND")) {
            conditions.add(not());
        }
        return Expressions.and(conditions);
    }

    private Expression not() {
        int start = lexer.peek().start();
        return condition(term(), start);
    }

    /** A condition, or an operand with no test after it: only what follows tells whether that is a condition. */
    private record Term(
            @Nullable Expression condition, @Nullable Operand operand) {}

    private Term term() {
        int start = lexer.peek().start();
        if (lexer.accept("NOT")) {
            descend(start);
            Expression negated = Expressions.not(not());
            nesting--;
            return new Term(negated, null);
        }
        if (!lexer.accept("(")) {
            return test(operands.operand(), start);
        }
        descend(start);
        int innerStart = lexer.peek().start();
        Term inner = term();
        if (!lexer.peek().is(")")) {
            inner = new Term(or(condition(inner, innerStart)), null);
        }
        lexer.expect(")");
        nesting--;
        return inner.operand() == null ? inner : test(inner.operand(), start);
    }

    private void descend(int start) {
        if (++nesting > NESTING_MAX) {
            throw lexer.error(
                    start, "Parentheses and NOT nest at most " + NESTING_MAX + " deep. Use IN for a long list.");
        }
    }

    private Expression condition(Term term, int start) {
        Operand operand = term.operand();
        if (operand == null) {
            return requireNonNull(term.condition());
        }
        try {
            return Expressions.compare(operand, Comparison.EQUAL, new Literal.Bool(true));
        } catch (InvalidInputException notBoolean) {
            Token next = lexer.peek();
            boolean complete = next.kind() == Kind.END || next.is("AND") || next.is("OR") || next.is(")");
            throw lexer.error(
                    complete ? start : next.start(),
                    (complete ? "This is not a boolean. " : "") + "Expected a comparison, IN, BETWEEN, IS or LIKE.");
        }
    }

    private Term test(Operand left, int start) {
        Token next = lexer.peek();
        Comparison comparison = next.kind() == Kind.SYMBOL ? COMPARISONS.get(next.text()) : null;
        if (comparison != null) {
            lexer.take();
            int place = lexer.peek().start();
            Operand right = operand();
            return new Term(at(place, () -> Expressions.compare(left, comparison, right)), null);
        }
        boolean is = lexer.accept("IS");
        boolean negated = lexer.accept("NOT");
        Expression test;
        if (is) {
            test = is(left, start);
        } else if (lexer.accept("IN")) {
            test = in(left);
        } else if (lexer.accept("BETWEEN")) {
            test = between(left);
        } else if (lexer.accept("LIKE")) {
            test = like(left, start);
        } else if (negated) {
            throw lexer.error(lexer.peek().start(), "Expected IN, BETWEEN or LIKE.");
        } else {
            return new Term(null, left);
        }
        return new Term(negated ? Expressions.not(test) : test, null);
    }

    private Expression is(Operand left, int start) {
        Token value = lexer.take();
        if (value.is("NULL")) {
            return Expressions.isNull(left);
        }
        if (!value.is("TRUE") && !value.is("FALSE")) {
            throw lexer.error(value.start(), "Expected NULL, TRUE or FALSE.");
        }
        return Expressions.and(List.of(
                Expressions.not(Expressions.isNull(left)),
                at(start, () -> Expressions.compare(left, Comparison.EQUAL, new Literal.Bool(value.is("TRUE"))))));
    }

    private Expression in(Operand left) {
        lexer.expect("(");
        List<Operand> items = new ArrayList<>();
        List<Integer> places = new ArrayList<>();
        do {
            places.add(lexer.peek().start());
            items.add(operand());
        } while (lexer.accept(","));
        lexer.expect(")");
        return orBlame(() -> Expressions.in(left, items), left, items, places);
    }

    private Expression between(Operand left) {
        int lowPlace = lexer.peek().start();
        Operand low = operand();
        lexer.expect("AND");
        int highPlace = lexer.peek().start();
        Operand high = operand();
        return orBlame(
                () -> Expressions.between(left, low, high), left, List.of(low, high), List.of(lowPlace, highPlace));
    }

    private Expression like(Operand left, int start) {
        if (!(left instanceof Reference column)) {
            throw lexer.error(start, "Expected a column before LIKE.");
        }
        if (lexer.accept("NULL")) {
            return Constant.NULL;
        }
        int place = lexer.peek().start();
        String pattern = string();
        String escape = lexer.accept("ESCAPE") ? string() : "";
        return at(place, () -> Expressions.like(column, pattern, escape));
    }

    private String string() {
        Token token = lexer.take();
        if (token.kind() != Kind.STRING) {
            throw lexer.error(token.start(), "Expected a string in single quotes.");
        }
        return token.text();
    }

    /** An operand in any number of parentheses. */
    private Operand operand() {
        int open = 0;
        while (lexer.peek().is("(")) {
            descend(lexer.take().start());
            open++;
        }
        Operand operand = operands.operand();
        for (; open > 0; open--) {
            lexer.expect(")");
            nesting--;
        }
        return operand;
    }

    /** Builds an expression, and points any error at {@code place}. */
    private Expression at(int place, Supplier<Expression> build) {
        try {
            return build.get();
        } catch (InvalidInputException e) {
            throw lexer.error(place, String.valueOf(e.getMessage()));
        }
    }

    /** Builds an expression, and points any error at the first item that cannot be compared with {@code left}. */
    private Expression orBlame(Supplier<Expression> build, Operand left, List<Operand> items, List<Integer> places) {
        try {
            return build.get();
        } catch (InvalidInputException e) {
            for (int i = 0; i < items.size(); i++) {
                Operand item = items.get(i);
                at(places.get(i), () -> Expressions.compare(left, Comparison.EQUAL, item));
            }
            throw e;
        }
    }
}
