package dev.sarissa.spark.internal.read;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.expr.RowFilter;
import dev.sarissa.expr.Term;
import dev.sarissa.spark.internal.types.SparkTypes;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Translates Spark's predicates into typed filters. It takes only those that mean exactly the same in both. */
public final class Predicates {
    private final Scan all;
    private final List<Field> columns;

    /** A predicate, or a part of one, that stays with Spark. */
    private static final class Untranslatable extends RuntimeException {
        private static final long serialVersionUID = 1;

        Untranslatable() {
            super(null, null, false, false);
        }
    }

    /** A column or a literal, with its type in Spark. */
    private record Typed(Term term, DataType type) {}

    public Predicates(Source source) {
        all = source.snapshot().scan();
        columns = new ArrayList<>(all.schema().getFields());
        columns.addAll(all.select(Scan.ROW_ID, Scan.ROW_ADDRESS).schema().getFields());
    }

    public boolean canTranslate(Predicate predicate) {
        try {
            apply(all, List.of(predicate));
            return true;
        } catch (Untranslatable | InvalidInputException e) {
            return false;
        }
    }

    /** The scan narrowed by predicates that can all be translated. */
    public Scan apply(Scan scan, List<Predicate> predicates) {
        Scan narrowed = scan;
        for (Predicate predicate : predicates) {
            narrowed = narrowed.where(filter(predicate).sql());
        }
        return narrowed;
    }

    private RowFilter filter(Object node) {
        if (!(node instanceof Predicate predicate)) {
            throw new Untranslatable();
        }
        Object[] parts = predicate.children();
        return switch (predicate.name()) {
            case "ALWAYS_TRUE" -> RowFilter.TRUE;
            case "ALWAYS_FALSE" -> RowFilter.FALSE;
            case "AND" -> filter(parts[0]).and(filter(parts[1]));
            case "OR" -> filter(parts[0]).or(filter(parts[1]));
            case "NOT" -> filter(parts[0]).not();
            case "IS_NULL" -> column(parts[0]).term().isNull();
            case "IS_NOT_NULL" -> column(parts[0]).term().isNull().not();
            case "=" -> compare(parts, Term::equalTo);
            case "<>" -> compare(parts, Term::equalTo).not();
            case "<" -> compare(parts, Term::lessThan);
            case "<=" -> compare(parts, Term::atMost);
            case ">" -> compare(parts, Term::greaterThan);
            case ">=" -> compare(parts, Term::atLeast);
            case "<=>" -> compare(parts, Predicates::nullSafeEqual);
            case "IN" -> {
                List<Term> terms = terms(parts);
                if (terms.size() < 2) {
                    throw new Untranslatable();
                }
                yield terms.get(0).in(terms.subList(1, terms.size()));
            }
            case "STARTS_WITH" -> search(parts, Term::startsWith);
            case "ENDS_WITH" -> search(parts, Term::endsWith);
            case "CONTAINS" -> search(parts, Term::contains);
            default -> throw new Untranslatable();
        };
    }

    private RowFilter compare(Object[] parts, BiFunction<Term, Term, RowFilter> comparison) {
        List<Term> sides = terms(parts);
        return comparison.apply(sides.get(0), sides.get(1));
    }

    private static RowFilter nullSafeEqual(Term left, Term right) {
        return left.isNull()
                .and(right.isNull())
                .or(left.isNull().or(right.isNull()).not().and(left.equalTo(right)));
    }

    private RowFilter search(Object[] parts, BiFunction<Term, String, RowFilter> test) {
        if (parts[0] instanceof NamedReference
                && parts[1] instanceof Literal<?> literal
                && literal.value() instanceof UTF8String text) {
            return test.apply(terms(parts).get(0), text.toString());
        }
        throw new Untranslatable();
    }

    /** Terms of one scalar type whose order is that of the stored values. */
    private List<Term> terms(Object[] parts) {
        List<Term> terms = new ArrayList<>();
        Set<Class<?>> types = new HashSet<>();
        for (Object part : parts) {
            Typed typed = part instanceof Literal<?> literal
                    ? new Typed(value(literal.value(), literal.dataType()), literal.dataType())
                    : column(part);
            types.add(typed.type().getClass());
            if (types.size() > 1
                    || !(typed.type() instanceof AtomicType || typed.type() instanceof NullType)
                    || (typed.type() instanceof StringType text && !text.isUTF8BinaryCollation())) {
                throw new Untranslatable();
            }
            terms.add(typed.term());
        }
        return terms;
    }

    private Typed column(Object node) {
        if (!(node instanceof NamedReference reference)) {
            throw new Untranslatable();
        }
        String[] names = reference.fieldNames();
        Field field = new Field("", FieldType.nullable(ArrowType.Struct.INSTANCE), columns);
        for (String name : names) {
            List<Field> candidates = field.getType() instanceof ArrowType.Struct ? field.getChildren() : List.of();
            field = candidates.stream()
                    .filter(candidate -> candidate.getName().equals(name))
                    .findFirst()
                    .orElseThrow(Untranslatable::new);
        }
        // Spark sees a date in milliseconds as its day, and a filter would see the time of day too.
        if (field.getType() instanceof ArrowType.Date date && date.getUnit() != DateUnit.DAY) {
            throw new Untranslatable();
        }
        return new Typed(
                Term.column(names[0], Arrays.copyOfRange(names, 1, names.length)),
                SparkTypes.require(field).dataType());
    }

    private static Term value(@Nullable Object value, DataType type) {
        if (value == null) {
            return Term.NULL;
        } else if (value instanceof Boolean flag) {
            return Term.of(flag);
        } else if (value instanceof UTF8String text && text.isValid()) {
            return Term.of(text.toString());
        } else if (value instanceof byte[] bytes) {
            return Term.of(bytes);
        } else if (value instanceof Decimal decimal) {
            return Term.of(decimal.toJavaBigDecimal());
        } else if (!(value instanceof Number)) {
            throw new Untranslatable();
        }
        Number number = (Number) value;
        if (type instanceof FloatType || type instanceof DoubleType) {
            return Term.of(number.doubleValue());
        } else if (type instanceof DateType) {
            return Term.of(LocalDate.ofEpochDay(number.longValue()));
        } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
            return Term.of(DateTimeUtils.microsToInstant(number.longValue()));
        }
        return Term.of(number.longValue());
    }
}
