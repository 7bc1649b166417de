package dev.sarissa.cli;

import dev.sarissa.ComputedColumn;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.sql.SqlFunction;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.ReportFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "refresh", description = "Bring the columns that SQL computes up to date, each after its inputs.")
final class RefreshCommand extends TableAction {
    @Parameters(
            index = "1..*",
            paramLabel = "COL",
            description = "Computed columns, which bring in those that they read. Default: all.")
    private List<String> names = new ArrayList<>();

    @Mixin
    private RunFlags flags = new RunFlags();

    @Override
    void run(Context context, Table table) {
        Snapshot snapshot = table.latest();
        List<ComputedColumn> columns = names.isEmpty() ? snapshot.computedColumns() : snapshot.computedColumns(names);
        List<ReportFields> results = new ArrayList<>();
        List<String> skipped = new ArrayList<>();
        long computed = 0;
        for (ComputedColumn column : columns) {
            BackfillReport report = refresh(context, table, column).orElse(null);
            if (report == null) {
                skipped.add(column.name());
                continue;
            }
            computed += report.computedRows();
            results.add(ReportFields.of()
                    .with("name", column.name())
                    .and(report)
                    .without("published_rows", "version", "finished"));
            context.say("%s: computed %s.".formatted(column.name(), Texts.count(report.computedRows(), "row")));
            RunFlags.sayLeftOut(context, report);
        }
        context.field("version", table.latest().version())
                .field("computed_rows", computed)
                .field("columns", results)
                .field("skipped", skipped);
        if (columns.isEmpty()) {
            context.say(StatusCommand.NO_COLUMNS);
        }
    }

    /** A column that needs work which this cannot do is an error if it was named, and otherwise gets a warning. */
    private Optional<BackfillReport> refresh(Context context, Table table, ComputedColumn column) {
        boolean isNamed = names.contains(column.name());
        if (!column.droppedInputs().isEmpty() && !isNamed) {
            context.warn(StatusCommand.droppedInputs(column));
            return Optional.empty();
        }
        JobBuilder builder = flags.applyTo(table.refreshing(column.name()));
        Optional<BackfillReport> upToDate = builder.upToDate();
        if (upToDate.isPresent()) {
            return upToDate;
        }
        if (!SqlFunction.computes(column)) {
            String problem = "'%s' is out of date, and %s. Refresh it from there."
                    .formatted(
                            column.name(),
                            column.dialect().isEmpty()
                                    ? "is computed by a function in Python, Java or Spark"
                                    : "its SQL is for " + column.dialect());
            if (isNamed) {
                throw new InvalidInputException(problem);
            }
            context.warn(problem);
            return Optional.empty();
        }
        Job job = builder.begin();
        SqlFunction function =
                SqlFunction.refreshing(column, job, context.session().allocator());
        return Optional.of(
                RunFlags.compute(context, job, job.backfill(flags.backfillOptions()), function, flags.runOptions()));
    }
}
