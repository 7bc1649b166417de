package dev.sarissa.spark.internal.plan;

import static dev.sarissa.spark.internal.plan.Trees.list;

import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.types.ColumnTypes;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * Finds a merge's key in its {@code ON} clause. The rest of that clause is left out, which can make a merge run again for
 * nothing, but hides no rival.
 */
final class MergeKeys {
    private MergeKeys() {}

    /** One side of an equality uses these columns of the target alone, and the other none. */
    private record Equated(AttributeSet columns, boolean isConstant) {}

    /** The target's columns that it equates with the source, and with those the ones that it equates with constants. */
    static List<String> of(Expression on, AttributeSet target, Source source) {
        List<String> comparable = source.snapshot().schema().getFields().stream()
                .filter(ColumnTypes::isComparable)
                .map(Field::getName)
                .toList();
        List<Equated> found = equalities(on)
                .flatMap(test -> Stream.concat(
                        equated(test.left(), test.right(), target), equated(test.right(), test.left(), target)))
                .filter(equated -> names(equated).allMatch(comparable::contains))
                .toList();
        return found.stream().allMatch(Equated::isConstant)
                ? List.of()
                : found.stream().flatMap(MergeKeys::names).distinct().toList();
    }

    private static Stream<BinaryComparison> equalities(Expression condition) {
        if (condition instanceof And both) {
            return Stream.concat(equalities(both.left()), equalities(both.right()));
        }
        return condition instanceof EqualTo || condition instanceof EqualNullSafe
                ? Stream.of((BinaryComparison) condition)
                : Stream.empty();
    }

    private static Stream<Equated> equated(Expression side, Expression other, AttributeSet target) {
        return side.references().nonEmpty()
                        && side.references().subsetOf(target)
                        && other.references().intersect(target).isEmpty()
                ? Stream.of(new Equated(
                        target.filter(side.references()::contains),
                        other.references().isEmpty()))
                : Stream.empty();
    }

    private static Stream<String> names(Equated equated) {
        return list(equated.columns.toSeq()).stream().map(Attribute::name);
    }
}
