package dev.sarissa.spark.internal.plan;

import dev.sarissa.spark.internal.table.SarissaTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.BoxedUnit;

/** Spark's plans, from Java. */
final class Trees {
    private Trees() {}

    static <T> List<T> list(Seq<T> items) {
        return CollectionConverters.asJava(items);
    }

    static <T> Seq<T> seq(List<T> items) {
        return CollectionConverters.asScala(items).toSeq();
    }

    /** Every node, parents first, with those of subqueries. */
    static List<LogicalPlan> nodes(LogicalPlan plan) {
        List<LogicalPlan> nodes = new ArrayList<>();
        plan.foreachWithSubqueries(node -> {
            nodes.add(node);
            return BoxedUnit.UNIT;
        });
        return nodes;
    }

    /** Replaces leaves, but none in subqueries. */
    static LogicalPlan mapLeaves(LogicalPlan plan, UnaryOperator<LogicalPlan> change) {
        return plan.children().isEmpty() ? change.apply(plan) : plan.mapChildren(child -> mapLeaves(child, change));
    }

    static Expression withoutAlias(Expression value) {
        return value instanceof Alias alias ? withoutAlias(alias.child()) : value;
    }

    /** The table of ours that a node reads or writes, if there is one. */
    static @Nullable SarissaTable tableOf(Object node) {
        if (!(node instanceof DataSourceV2Relation relation)) {
            return null;
        }
        Table table = relation.table() instanceof RowLevelOperationTable edited ? edited.table() : relation.table();
        return table instanceof SarissaTable own ? own : null;
    }

    static DataSourceV2Relation withTable(DataSourceV2Relation relation, Table table) {
        return relation.copy(
                table,
                relation.output(),
                relation.catalog(),
                relation.identifier(),
                relation.options(),
                relation.timeTravelSpec());
    }
}
