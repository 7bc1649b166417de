package dev.sarissa.spark.internal.plan;

import static dev.sarissa.spark.internal.plan.Trees.list;

import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.table.SarissaTable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Finds the columns that a statement's new rows leave out. Spark fills them with nulls, which would count as written, and so
 * keep out a backfill's given values. Its null is a bare literal of the column's type, where a user's is cast or read.
 */
final class OmittedColumns {
    private OmittedColumns() {}

    /** Has an insert into one of our tables leave them unwritten. Other plans stay as they are. */
    static LogicalPlan leftUnwritten(LogicalPlan plan) {
        return plan instanceof V2WriteCommand write
                        && write.table() instanceof DataSourceV2Relation target
                        && target.table() instanceof SarissaTable table
                        && plan.resolved()
                ? (LogicalPlan) write.withNewTable(Trees.withTable(
                        target,
                        new SarissaTable(
                                table.name(), table.source(), table.terms(), of(write.query(), table.source()))))
                : plan;
    }

    /** A cluster column is always written, and so is a row of nothing but nulls. */
    static List<String> of(LogicalPlan query, Source source) {
        List<String> columns = List.of(source.schema().fieldNames());
        List<String> omitted = IntStream.range(0, query.output().size())
                .filter(place -> isOmitted(query, place))
                .mapToObj(place -> query.output().apply(place).name())
                .filter(name -> columns.contains(name)
                        && !source.snapshot().clusterColumns().contains(name))
                .toList();
        return omitted.containsAll(columns) ? List.of() : omitted;
    }

    private static boolean isOmitted(LogicalPlan query, int place) {
        if (query instanceof MergeRows merge) {
            return merge.notMatchedInstructions().nonEmpty()
                    && list(merge.notMatchedInstructions()).stream()
                            .allMatch(insert -> isNull(insert.outputs().head().apply(place)));
        } else if (query instanceof Project project) {
            Expression value =
                    Trees.withoutAlias((Expression) project.projectList().apply(place));
            int below = list(project.child().output()).indexOf(value);
            return below < 0 ? isNull(value) : isOmitted(project.child(), below);
        }
        return false;
    }

    private static boolean isNull(Expression value) {
        return Trees.withoutAlias(value) instanceof Literal literal && literal.value() == null;
    }
}
