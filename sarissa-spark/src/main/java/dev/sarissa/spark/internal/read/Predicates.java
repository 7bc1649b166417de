package dev.sarissa.spark.internal.read;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.internal.filter.Comparison;
import dev.sarissa.internal.filter.Expression;
import dev.sarissa.internal.filter.Expressions;
import dev.sarissa.internal.filter.Filter;
import dev.sarissa.internal.filter.Literal;
import dev.sarissa.internal.filter.Operand;
import dev.sarissa.internal.filter.Reference;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.scan.TableScan;
import dev.sarissa.spark.internal.types.SparkTypes;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Translates Spark's predicates into typed filters. It takes only those that mean exactly the same in both. */
public final class Predicates {
    private static final String ESCAPE = "\\";

    private final TableSchema columns;

    /** A predicate, or a part of one, that stays with Spark. */
    private static final class Untranslatable extends Exception {
        private static final long serialVersionUID = 1;

        Untranslatable() {
            super(null, null, false, false);
        }
    }

    /** A column or a literal, with its type in Spark. */
    private record Typed(Operand operand, DataType type) {}

    public Predicates(Source source) {
        columns = ((TableScan) source.snapshot().scan()).source().schema().withRowColumns();
    }

    public Optional<Filter> translate(Predicate predicate) {
        try {
            return Optional.of(Filter.of(condition(predicate), columns.columns()));
        } catch (Untranslatable | InvalidInputException e) {
            return Optional.empty();
        }
    }

    /** The scan narrowed by predicates that can all be translated. */
    public Scan apply(Scan scan, List<Predicate> predicates) {
        TableScan narrowed = (TableScan) scan;
        for (Predicate predicate : predicates) {
            narrowed = narrowed.where(translate(predicate).orElseThrow(), predicate.toString());
        }
        return narrowed;
    }

    private Expression condition(Object node) throws Untranslatable {
        if (!(node instanceof Predicate predicate)) {
            throw new Untranslatable();
        }
        Object[] parts = predicate.children();
        return switch (predicate.name()) {
            case "ALWAYS_TRUE" -> Expressions.constant(true);
            case "ALWAYS_FALSE" -> Expressions.constant(false);
            case "AND" -> Expressions.and(List.of(condition(parts[0]), condition(parts[1])));
            case "OR" -> Expressions.or(List.of(condition(parts[0]), condition(parts[1])));
            case "NOT" -> Expressions.not(condition(parts[0]));
            case "IS_NULL" -> Expressions.isNull(column(parts[0]).operand());
            case "IS_NOT_NULL" ->
                Expressions.not(Expressions.isNull(column(parts[0]).operand()));
            case "=" -> compare(parts, Comparison.EQUAL);
            case "<>" -> compare(parts, Comparison.NOT_EQUAL);
            case "<" -> compare(parts, Comparison.LESS);
            case "<=" -> compare(parts, Comparison.AT_MOST);
            case ">" -> compare(parts, Comparison.GREATER);
            case ">=" -> compare(parts, Comparison.AT_LEAST);
            case "<=>" -> nullSafeEqual(operands(parts));
            case "IN" -> {
                List<Operand> operands = operands(parts);
                if (operands.size() < 2) {
                    throw new Untranslatable();
                }
                yield Expressions.in(operands.get(0), operands.subList(1, operands.size()));
            }
            case "STARTS_WITH" -> like(parts, "", "%");
            case "ENDS_WITH" -> like(parts, "%", "");
            case "CONTAINS" -> like(parts, "%", "%");
            default -> throw new Untranslatable();
        };
    }

    private Expression compare(Object[] parts, Comparison comparison) throws Untranslatable {
        List<Operand> sides = operands(parts);
        return Expressions.compare(sides.get(0), comparison, sides.get(1));
    }

    private static Expression nullSafeEqual(List<Operand> sides) {
        Expression leftNull = Expressions.isNull(sides.get(0));
        Expression rightNull = Expressions.isNull(sides.get(1));
        Expression equal = Expressions.compare(sides.get(0), Comparison.EQUAL, sides.get(1));
        return Expressions.or(List.of(
                Expressions.and(List.of(leftNull, rightNull)),
                Expressions.and(List.of(Expressions.not(leftNull), Expressions.not(rightNull), equal))));
    }

    private Expression like(Object[] parts, String before, String after) throws Untranslatable {
        List<Operand> sides = operands(parts);
        if (sides.get(0) instanceof Reference column && sides.get(1) instanceof Literal.Text text) {
            return Expressions.like(column, before + text.value().replaceAll("[\\\\%_]", "\\\\$0") + after, ESCAPE);
        }
        throw new Untranslatable();
    }

    /** Operands of one type whose order is that of the stored values. */
    private List<Operand> operands(Object[] parts) throws Untranslatable {
        List<Operand> operands = new ArrayList<>();
        Set<Class<?>> types = new HashSet<>();
        for (Object part : parts) {
            Typed typed = part instanceof org.apache.spark.sql.connector.expressions.Literal<?> literal
                    ? new Typed(literal(literal.value(), literal.dataType()), literal.dataType())
                    : column(part);
            types.add(typed.type().getClass());
            if (types.size() > 1 || (typed.type() instanceof StringType text && !text.isUTF8BinaryCollation())) {
                throw new Untranslatable();
            }
            operands.add(typed.operand());
        }
        return operands;
    }

    private Typed column(Object node) throws Untranslatable {
        String[] names = node instanceof NamedReference reference ? reference.fieldNames() : new String[0];
        Column column = names.length == 0 ? null : columns.find(names[0]);
        if (column == null) {
            throw new Untranslatable();
        }
        Field field = column.field();
        List<Integer> path = new ArrayList<>();
        for (String name : List.of(names).subList(1, names.length)) {
            int position =
                    field.getChildren().stream().map(Field::getName).toList().indexOf(name);
            if (position < 0 || !(field.getType() instanceof ArrowType.Struct)) {
                throw new Untranslatable();
            }
            path.add(position);
            field = field.getChildren().get(position);
        }
        // Spark sees a date in milliseconds as its day, and a filter would see the time of day too.
        if (field.getType() instanceof ArrowType.Date date && date.getUnit() != DateUnit.DAY) {
            throw new Untranslatable();
        }
        return new Typed(Reference.to(column, path), SparkTypes.require(field).dataType());
    }

    private static Literal literal(@Nullable Object value, DataType type) throws Untranslatable {
        if (value == null) {
            return Literal.NULL;
        } else if (value instanceof Boolean flag) {
            return new Literal.Bool(flag);
        } else if (value instanceof UTF8String text && text.isValid()) {
            return new Literal.Text(text.toString());
        } else if (value instanceof byte[] bytes) {
            return new Literal.Binary(bytes);
        } else if (value instanceof Decimal decimal) {
            return new Literal.Numeric(decimal.toJavaBigDecimal(), false);
        } else if (!(value instanceof Number)) {
            throw new Untranslatable();
        }
        Number number = (Number) value;
        if (type instanceof FloatType || type instanceof DoubleType) {
            double real = number.doubleValue();
            return Double.isFinite(real)
                    ? new Literal.Numeric(new BigDecimal(real), true)
                    : new Literal.NonFinite(real);
        } else if (type instanceof DateType) {
            return new Literal.Moment(
                    LocalDate.ofEpochDay(number.longValue()).atStartOfDay().atOffset(ZoneOffset.UTC));
        } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
            return new Literal.Moment(
                    DateTimeUtils.microsToInstant(number.longValue()).atOffset(ZoneOffset.UTC));
        }
        return new Literal.Numeric(BigDecimal.valueOf(number.longValue()), false);
    }
}
