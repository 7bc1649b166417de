package dev.sarissa.spark.internal.plan;

import dev.sarissa.spark.internal.table.ChangesTable;
import dev.sarissa.spark.internal.table.SarissaTable;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Spark resolves a name once in a query, and gives every mention the options of the first. This resolves a mention apart if its
 * options choose rows.
 */
public final class OwnOptionsRule extends Rule<LogicalPlan> {
    private final SparkSession spark;

    public OwnOptionsRule(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return plan.analyzed() || !plan.exists(OwnOptionsRule::choosesRows)
                ? plan
                : Trees.mapLeaves(plan, leaf -> choosesRows(leaf) ? resolvedApart(leaf) : leaf);
    }

    private static boolean choosesRows(LogicalPlan leaf) {
        return leaf instanceof UnresolvedRelation name
                && Stream.of(SarissaTable.PENDING, ChangesTable.CHANGED_IN).anyMatch(name.options()::containsKey);
    }

    private LogicalPlan resolvedApart(LogicalPlan name) {
        var resolved = AnalysisContext.get().relationCache();
        var others = resolved.toList();
        resolved.clear();
        try {
            return spark.sessionState().analyzer().ResolveRelations().apply(name);
        } finally {
            resolved.clear();
            resolved.addAll(others);
        }
    }
}
