package dev.sarissa.spark.internal.plan;

import static dev.sarissa.spark.internal.plan.Trees.list;

import dev.sarissa.spark.internal.read.Source;
import dev.sarissa.spark.internal.table.SarissaTable;
import dev.sarissa.spark.internal.write.EditTerms;
import dev.sarissa.spark.internal.write.RowChange;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * An {@code UPDATE} or a {@code MERGE INTO} of one of our tables, as Spark has rewritten it.
 *
 * @param write a {@link WriteDelta}, or the {@link AppendData} of a merge that only inserts
 * @param read the leaf that reads the target's rows
 * @param condition the {@code WHERE} or {@code ON} clause
 */
record Statement(LogicalPlan write, SarissaTable target, DataSourceV2Relation read, Expression condition) {
    /** The statement that a plan is, unless it has its terms already. */
    static Optional<Statement> in(LogicalPlan plan) {
        if (plan instanceof WriteDelta delta && isPending(delta.table(), plan)) {
            return delta.operation().command() == Command.DELETE ? Optional.empty() : ofEdits(delta);
        } else if (plan instanceof AppendData append && isPending(append.table(), plan)) {
            return ofInserts(append);
        }
        return Optional.empty();
    }

    private static boolean isPending(Object target, LogicalPlan plan) {
        SarissaTable table = Trees.tableOf(target);
        return table != null && !table.terms().areKnown() && plan.resolved();
    }

    private static Optional<Statement> ofEdits(WriteDelta delta) {
        return Trees.nodes(delta.query()).stream()
                .flatMap(node -> node instanceof DataSourceV2Relation read
                                && read.table() instanceof RowLevelOperationTable edited
                                && edited.table() instanceof SarissaTable target
                        ? Stream.of(new Statement(delta, target, read, delta.condition()))
                        : Stream.empty())
                .findFirst();
    }

    /** Spark appends an anti-join with the very relation that it writes. An {@code INSERT} that joins has two of them. */
    private static Optional<Statement> ofInserts(AppendData append) {
        LogicalPlan rows = append.query();
        while (rows instanceof Project || rows instanceof MergeRows) {
            rows = rows.children().head();
        }
        return rows instanceof Join join
                        && join.joinType() instanceof LeftAnti$
                        && join.condition().isDefined()
                        && join.right() instanceof DataSourceV2Relation read
                        && read.table() instanceof SarissaTable target
                        && read.outputSet()
                                .intersect(((LogicalPlan) append.table()).outputSet())
                                .nonEmpty()
                ? Optional.of(
                        new Statement(append, target, read, join.condition().get()))
                : Optional.empty();
    }

    /** Addresses that a merge's source holds may be those of other rows in a later version. */
    boolean canRunAgain() {
        int columns = target.source().schema().size();
        return isMerge() && list(read.output()).stream().skip(columns).noneMatch(condition.references()::contains);
    }

    private boolean isMerge() {
        return !(write instanceof WriteDelta delta) || delta.query() instanceof MergeRows;
    }

    MergeKeys keys() {
        return isMerge() ? MergeKeys.of(condition, read.outputSet(), target.source()) : MergeKeys.NONE;
    }

    /** The target's columns that its source and its subqueries mention. */
    List<String> otherInputs() {
        List<LogicalPlan> nodes = Trees.nodes(write);
        AttributeSet used = AttributeSet.fromAttributeSets(
                Trees.seq(nodes.stream().map(LogicalPlan::references).toList()));
        return nodes.stream()
                .filter(node -> !isRead(node) && isSameTable(node))
                .flatMap(node -> list(node.output()).stream())
                .filter(used::contains)
                .map(Attribute::name)
                .filter(List.of(target.source().schema().fieldNames())::contains)
                .distinct()
                .toList();
    }

    private boolean isSameTable(LogicalPlan node) {
        SarissaTable table = Trees.tableOf(node);
        return table != null && table.id().equals(target.id());
    }

    private boolean isRead(LogicalPlan node) {
        return node.equals(read);
    }

    /** The plan that reads this version of the target, and commits on these terms. */
    LogicalPlan plan(Source version, EditTerms terms) {
        List<String> omitted = OmittedColumns.of(((V2WriteCommand) write).query(), version);
        SarissaTable table = new SarissaTable(target.name(), version, terms, omitted);
        if (write instanceof WriteDelta delta) {
            RowLevelOperationTable edited = new RowLevelOperationTable(
                    table, new RowChange(version, delta.operation().command(), terms, omitted));
            return delta.copy(
                    Trees.withTable((DataSourceV2Relation) delta.table(), edited),
                    delta.condition(),
                    reading(edited, new UnassignedColumns(delta, read, version).blanked()),
                    delta.originalTable(),
                    delta.projections(),
                    delta.write());
        }
        AppendData append = (AppendData) write;
        return append.withNewTable(Trees.withTable((DataSourceV2Relation) append.table(), table))
                .withNewQuery(reading(table, append.query()));
    }

    private LogicalPlan reading(Table table, LogicalPlan query) {
        return Trees.mapLeaves(query, leaf -> isRead(leaf) ? Trees.withTable(read, table) : leaf);
    }
}
