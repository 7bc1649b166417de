package dev.sarissa.spark.internal.plan;

import static dev.sarissa.spark.internal.plan.Trees.list;
import static dev.sarissa.spark.internal.plan.Trees.seq;

import dev.sarissa.spark.internal.read.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Puts nulls for the columns that an update does not assign, both in the new row and in the original that it is compared with.
 * Writers then see no change in them, and Spark prunes them from the scan.
 */
final class UnassignedColumns {
    private final LogicalPlan query;
    private final List<Attribute> columns;
    private final List<String> clusterColumns;

    /** Where each column, and the original row, is in the query's output. */
    private final List<Integer> places;

    private final int originalPlace;

    UnassignedColumns(WriteDelta write, LogicalPlan read, Source source) {
        query = write.query();
        columns = list(read.output()).subList(0, source.schema().size());
        clusterColumns = source.snapshot().clusterColumns();
        places = places(write.projections().rowProjection()).subList(0, columns.size());
        originalPlace = places(write.projections().metadataProjection()).get(0);
    }

    private static List<Integer> places(Option<ProjectingInternalRow> projection) {
        return list(projection.get().colOrdinals()).stream()
                .map(Integer.class::cast)
                .toList();
    }

    /** The write's query with those nulls. One of a shape that is not known here stays as it is, and reads whole rows. */
    LogicalPlan blanked() {
        if (query instanceof MergeRows merge) {
            return merge.copy(
                    merge.isSourceRowPresent(),
                    merge.isTargetRowPresent(),
                    blankedClauses(merge.matchedInstructions()),
                    merge.notMatchedInstructions(),
                    blankedClauses(merge.notMatchedBySourceInstructions()),
                    merge.checkCardinality(),
                    nullable(list(merge.output())),
                    merge.child());
        } else if (query instanceof Project update) {
            List<Expression> values = blankedRow(list(update.expressions()));
            return new Project(
                    seq(IntStream.range(0, values.size())
                            .mapToObj(i -> named(values.get(i), update.output().apply(i)))
                            .toList()),
                    update.child());
        }
        return query;
    }

    private Seq<MergeRows.Instruction> blankedClauses(Seq<MergeRows.Instruction> clauses) {
        return seq(list(clauses).stream()
                .map(clause -> clause instanceof MergeRows.Keep keep && keep.context() instanceof MergeRows.Update$
                        ? keep.copy(keep.context(), keep.condition(), seq(blankedRow(list(keep.output()))))
                        : clause)
                .toList());
    }

    /** A row whose cluster value may change may have to move, and so keeps all its values. */
    private List<Expression> blankedRow(List<Expression> row) {
        boolean mayMove = IntStream.range(0, columns.size())
                .anyMatch(i -> clusterColumns.contains(columns.get(i).name()) && isAssigned(row, i));
        List<Expression> values = new ArrayList<>(row);
        List<Expression> original = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            Expression before = columns.get(i);
            if (!mayMove && !isAssigned(row, i)) {
                before = new Literal(null, before.dataType());
                values.set(places.get(i), before);
            }
            original.add(Literal.create(columns.get(i).name(), DataTypes.StringType));
            original.add(before);
        }
        values.set(originalPlace, new CreateNamedStruct(seq(original)));
        return values;
    }

    private boolean isAssigned(List<Expression> row, int column) {
        return !(Trees.withoutAlias(row.get(places.get(column))) instanceof Attribute same
                && same.exprId().equals(columns.get(column).exprId()));
    }

    /** Generated code would not look for the nulls in a {@code NOT NULL} column. */
    private Seq<Attribute> nullable(List<Attribute> output) {
        List<Attribute> loose = new ArrayList<>(output);
        places.forEach(place -> loose.set(place, output.get(place).withNullability(true)));
        DataType original = output.get(originalPlace).dataType().asNullable();
        loose.set(originalPlace, output.get(originalPlace).withDataType(original));
        return seq(loose);
    }

    private static NamedExpression named(Expression value, Attribute column) {
        return value instanceof NamedExpression unchanged
                ? unchanged
                : new Alias(
                        value,
                        column.name(),
                        NamedExpression.newExprId(),
                        seq(List.of()),
                        Option.empty(),
                        seq(List.of()));
    }
}
