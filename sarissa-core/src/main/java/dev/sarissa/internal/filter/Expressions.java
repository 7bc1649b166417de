package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Builds typed expressions. Each method throws {@link InvalidInputException} if its operands are of unlike types. */
final class Expressions {
    private Expressions() {}

    static Expression constant(boolean value) {
        return value ? Constant.TRUE : Constant.FALSE;
    }

    static Expression and(List<Expression> operands) {
        return Junction.of(true, operands);
    }

    static Expression or(List<Expression> operands) {
        return Junction.of(false, operands);
    }

    static Expression not(Expression operand) {
        return operand instanceof SqlCondition sql ? sql.negated() : new Not(operand);
    }

    static Expression isNull(Operand operand) {
        return operand instanceof Reference column ? new IsNull(column) : constant(operand instanceof Literal.Null);
    }

    static Expression compare(Operand left, Comparison comparison, Operand right) {
        if (isAlwaysNull(left) || isAlwaysNull(right)) {
            return Constant.NULL;
        }
        if (left instanceof Reference column) {
            return right instanceof Reference other
                    ? compareColumns(column, comparison, other)
                    : compareWithLiteral(column, comparison, (Literal) right);
        }
        return right instanceof Reference column
                ? compareWithLiteral(column, comparison.mirrored(), (Literal) left)
                : constant(comparison.holds(Literals.compare((Literal) left, (Literal) right)));
    }

    static Expression between(Operand value, Operand low, Operand high) {
        List<Operand> all = commonType(List.of(value, low, high));
        if (value instanceof Reference column
                && column.type().hasLongKeys()
                && all.get(1) instanceof Literal from
                && all.get(2) instanceof Literal to
                && !isAlwaysNull(from)
                && !isAlwaysNull(to)) {
            // One set takes one pass, and prunes better than two comparisons. Take a file with 0, 1 and NaN, and
            // BETWEEN 2 AND 3: NaN passes ">= 2" and 0 passes "<= 3", so neither comparison could skip the file.
            BigInteger start = Literals.place(column, from).atLeast();
            return withEdges(
                    column, List.of(start, start.max(Literals.place(column, to).above())));
        }
        return and(List.of(
                compare(all.get(0), Comparison.AT_LEAST, all.get(1)),
                compare(all.get(0), Comparison.AT_MOST, all.get(2))));
    }

    static Expression in(Operand value, List<? extends Operand> list) {
        List<Operand> all = new ArrayList<>(list);
        all.add(value);
        all = commonType(all);
        Operand sought = all.get(list.size());
        List<Literal> literals = new ArrayList<>();
        List<Expression> alternatives = new ArrayList<>();
        for (Operand item : all.subList(0, list.size())) {
            if (sought instanceof Reference && item instanceof Literal literal && !isAlwaysNull(literal)) {
                literals.add(literal);
            } else {
                alternatives.add(compare(sought, Comparison.EQUAL, item));
            }
        }
        if (!literals.isEmpty()) {
            alternatives.add(isAlwaysNull(sought) ? Constant.NULL : oneOf((Reference) sought, literals));
        }
        return or(alternatives);
    }

    /** In the pattern, {@code %} is any text and {@code _} any one character. {@code escape} may be empty. */
    static Expression like(Reference column, String pattern, String escape) {
        if (isAlwaysNull(column)) {
            return Constant.NULL;
        }
        ValueType.Family family = column.type().family();
        if (family != ValueType.Family.TEXT) {
            throw new InvalidInputException(
                    "LIKE needs strings, but '" + column.name() + "' holds " + family.description() + ".");
        }
        return Like.of(column, pattern, escape);
    }

    private static boolean isAlwaysNull(Operand operand) {
        return operand instanceof Literal.Null
                || (operand instanceof Reference column && column.type().family() == ValueType.Family.NULL);
    }

    /** SQL gives all operands of IN or BETWEEN one type, so one DOUBLE among them makes every number a DOUBLE. */
    private static List<Operand> commonType(List<Operand> operands) {
        if (operands.stream().noneMatch(Expressions::isDouble)) {
            return operands;
        }
        return operands.stream()
                .map(operand ->
                        operand instanceof Literal.Numeric number ? new Literal.Numeric(number.value(), true) : operand)
                .toList();
    }

    private static boolean isDouble(Operand operand) {
        return (operand instanceof Literal.Numeric number && number.isDouble())
                || (operand instanceof Reference column && column.type().layout() == ValueType.Layout.DOUBLE);
    }

    private static Expression compareColumns(Reference left, Comparison comparison, Reference right) {
        ValueType.Family family = right.type().family();
        if (!left.type().family().isLike(family)) {
            throw Literals.unlike(left, "'" + right.name() + "', which holds " + family.description());
        }
        return new ColumnComparison(left, comparison, right);
    }

    private static Expression compareWithLiteral(Reference column, Comparison comparison, Literal literal) {
        return switch (comparison) {
            case EQUAL -> oneOf(column, List.of(literal));
            case NOT_EQUAL -> not(oneOf(column, List.of(literal)));
            case AT_LEAST -> from(column, literal, true);
            case LESS -> not(from(column, literal, true));
            case GREATER -> from(column, literal, false);
            case AT_MOST -> not(from(column, literal, false));
        };
    }

    private static Expression from(Reference column, Literal literal, boolean inclusive) {
        if (column.type().layout() == ValueType.Layout.BYTES) {
            byte[] key = Literals.bytes(column, literal);
            return new InKeySet(column, new KeySet(List.of(inclusive ? key : KeySet.successor(key))));
        }
        Literals.Place place = Literals.place(column, literal);
        return withEdges(column, List.of(inclusive ? place.atLeast() : place.above()));
    }

    private static Expression oneOf(Reference column, List<Literal> literals) {
        if (column.type().layout() == ValueType.Layout.BYTES) {
            return oneOfKeys(column, literals.stream().map(literal -> Literals.bytes(column, literal)));
        }
        Stream<BigInteger> values = literals.stream()
                .map(literal -> Literals.place(column, literal))
                .filter(place -> !place.atLeast().equals(place.above()))
                .map(Literals.Place::atLeast);
        if (!column.type().hasLongKeys()) {
            return oneOfKeys(column, values.map(ByteKeys::ofDecimal));
        }
        return withEdges(
                column,
                values.sorted()
                        .distinct()
                        .flatMap(key -> Stream.of(key, key.add(BigInteger.ONE)))
                        .toList());
    }

    private static Expression oneOfKeys(Reference column, Stream<byte[]> keys) {
        Set<byte[]> sorted = new TreeSet<>(Arrays::compareUnsigned);
        keys.forEach(sorted::add);
        return new InKeySet(
                column,
                new KeySet(sorted.stream()
                        .flatMap(key -> Stream.of(key, KeySet.successor(key)))
                        .toList()));
    }

    private static Expression withEdges(Reference column, List<BigInteger> edges) {
        return column.type().hasLongKeys()
                ? InLongSet.of(column, LongKeys.edges(column.type(), edges))
                : new InKeySet(
                        column,
                        new KeySet(edges.stream().map(ByteKeys::ofDecimal).toList()));
    }
}
