package dev.sarissa.cli;

import dev.sarissa.ScanPlan;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.sql.output.Grid;
import dev.sarissa.work.ReportFields;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "explain", description = "Show what a scan would read, and what prunes the rest.")
final class ExplainCommand extends TableAction {
    @Option(names = "--where", paramLabel = "P", description = "The scan's SQL predicate.")
    private @Nullable String predicate;

    @Mixin
    private VersionOptions version = new VersionOptions();

    @Override
    void run(Context context, Table table) throws IOException {
        Snapshot snapshot = version.snapshot(table);
        ScanPlan plan = (predicate == null ? snapshot.scan() : snapshot.scan().where(predicate)).explain();
        context.fields(ReportFields.explaining(snapshot.version(), plan));
        Grid grid = context.grid("version " + snapshot.version(), "fragments", "rows")
                .alignRight(1, 2);
        row(grid, "in the table", plan.fragments(), plan.rows());
        row(
                grid,
                "skipped by bounds",
                plan.skippedBySummaries() + plan.skippedByBounds(),
                plan.rows() - plan.rowsSkippedByIndexes() - plan.rowsScanned());
        grid.row("  in whole subtrees", Units.number(plan.skippedBySummaries()), "");
        row(grid, "skipped by indexes and patches", plan.skippedByIndexes(), plan.rowsSkippedByIndexes());
        row(grid, "scanned", plan.fragmentsScanned(), plan.rowsScanned());
        grid.finish();
    }

    private static void row(Grid grid, String label, long fragments, long rows) throws IOException {
        grid.row(label, Units.number(fragments), Units.number(rows));
    }
}
