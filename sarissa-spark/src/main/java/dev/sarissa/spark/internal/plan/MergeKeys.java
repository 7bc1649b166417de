package dev.sarissa.spark.internal.plan;

import static dev.sarissa.spark.internal.plan.Trees.list;

import dev.sarissa.Scan;
import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.types.ColumnTypes;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;

/**
 * The target's columns in a merge's {@code ON} clause. Only the keys tell rivals' rows from its own, which can make a merge run again
 * for nothing, but hides no rival.
 *
 * @param keys those that it equates with the source or with a constant. A function of a column is no key: {@code lower(name)} matches
 *     rows whose names differ
 */
record MergeKeys(List<String> keys, List<String> others) {
    static final MergeKeys NONE = new MergeKeys(List.of(), List.of());

    static MergeKeys of(Expression on, AttributeSet target, Source source) {
        List<String> equated = equalities(on)
                .flatMap(test -> Stream.concat(
                        equated(test.left(), test.right(), target), equated(test.right(), test.left(), target)))
                .toList();
        if (equated.contains(Scan.ROW_ID) || equated.contains(Scan.ROW_ADDRESS)) {
            // These name rows that exist, so no new row can match.
            return NONE;
        }
        List<String> mentioned = names(on, target);
        List<Field> columns = source.snapshot().schema().getFields();
        List<String> keys = columns.stream()
                .filter(ColumnTypes::isComparable)
                .map(Field::getName)
                .filter(equated::contains)
                .toList();
        return new MergeKeys(
                keys,
                columns.stream()
                        .map(Field::getName)
                        .filter(name -> mentioned.contains(name) && !keys.contains(name))
                        .toList());
    }

    private static Stream<BinaryComparison> equalities(Expression condition) {
        if (condition instanceof And both) {
            return Stream.concat(equalities(both.left()), equalities(both.right()));
        }
        return condition instanceof EqualTo || condition instanceof EqualNullSafe
                ? Stream.of((BinaryComparison) condition)
                : Stream.empty();
    }

    private static Stream<String> equated(Expression side, Expression other, AttributeSet target) {
        if (side instanceof Cast cast && keepsValuesApart(cast.child().dataType(), cast.dataType())) {
            return equated(cast.child(), other, target);
        }
        return side instanceof Attribute && other.references().intersect(target).isEmpty()
                ? names(side, target).stream()
                : Stream.empty();
    }

    /** The target's columns in an expression, as the table spells them. */
    private static List<String> names(Expression expression, AttributeSet target) {
        return list(target.filter(expression.references()::contains).toSeq()).stream()
                .map(Attribute::name)
                .toList();
    }

    /** Spark also counts a cast from a long to a float as one upwards. */
    private static boolean keepsValuesApart(DataType from, DataType to) {
        return from.equals(to)
                || (Cast.canUpCast(from, to)
                        && Stream.of(from, to)
                                .allMatch(type -> type instanceof IntegralType || type instanceof DecimalType));
    }
}
