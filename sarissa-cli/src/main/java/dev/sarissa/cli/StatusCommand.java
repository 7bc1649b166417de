package dev.sarissa.cli;

import dev.sarissa.ColumnStatus;
import dev.sarissa.ComputedColumn;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.sql.output.Grid;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.work.ReportFields;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "status", description = "Show which computed cells are up to date, and what the open jobs are doing.")
final class StatusCommand extends TableAction {
    static final String NO_COLUMNS = "There are no computed columns. 'sarissa backfill' makes one.";

    private static final int BAR_WIDTH = 20;

    /** The letter of each state in a bar, in the order of {@link #counts}. */
    private static final String LETTERS = "#s.w!-";

    @Mixin
    private VersionOptions version = new VersionOptions();

    @Override
    void run(Context context, Table table) throws IOException {
        Snapshot snapshot = version.snapshot(table);
        List<ColumnStatus> columns = snapshot.status();
        context.field("version", snapshot.version())
                .field("rows", snapshot.rowCount())
                .field("columns", columns.stream().map(StatusCommand::describe).toList());
        if (columns.isEmpty()) {
            context.say(NO_COLUMNS);
        } else {
            show(context, columns);
        }
        context.say("");
        JobCommand.list(context, table);
    }

    private static void show(Context context, List<ColumnStatus> columns) throws IOException {
        Grid grid = context.grid(
                        "column",
                        "from",
                        "version",
                        "cells",
                        "# fresh",
                        "s stale",
                        ". missing",
                        "w waiting",
                        "! failed",
                        "- excluded")
                .alignRight(4, 5, 6, 7, 8, 9);
        for (ColumnStatus status : columns) {
            ComputedColumn column = status.column();
            Stream<String> head = Stream.of(
                    column.name(), String.join(", ", column.inputs()), column.functionVersion(), bar(counts(status)));
            grid.row(Stream.concat(head, Arrays.stream(counts(status)).mapToObj(Units::number))
                    .toList());
        }
        grid.finish();
        for (ColumnStatus status : columns) {
            ComputedColumn column = status.column();
            column.filter()
                    .ifPresent(filter -> context.say(
                            "'%s' is computed where %s.".formatted(column.name(), Texts.shorten(filter, 200))));
            if (!column.droppedInputs().isEmpty()) {
                context.say(droppedInputs(column));
            }
        }
    }

    static String droppedInputs(ComputedColumn column) {
        return "'%s' can no longer be refreshed, since the table no longer has '%s'. Once that is restored, backfill '%1$s' with --keep-values to read it again."
                .formatted(column.name(), String.join("', '", column.droppedInputs()));
    }

    private static long[] counts(ColumnStatus status) {
        return new long[] {
            status.fresh(), status.stale(), status.missing(), status.waiting(), status.failed(), status.excluded()
        };
    }

    /** Every state that has a cell gets a letter, so one stale cell in a billion shows. The largest gives up the room. */
    static String bar(long... counts) {
        double total = Arrays.stream(counts).sum();
        int[] widths = Arrays.stream(counts)
                .mapToInt(count -> count == 0 ? 0 : (int) Math.max(1, BAR_WIDTH * (count / total)))
                .toArray();
        int largest = IntStream.range(0, counts.length)
                .boxed()
                .max(Comparator.comparingLong(state -> counts[state]))
                .orElseThrow();
        widths[largest] += total == 0 ? 0 : BAR_WIDTH - Arrays.stream(widths).sum();
        return IntStream.range(0, counts.length)
                .mapToObj(state -> LETTERS.substring(state, state + 1).repeat(widths[state]))
                .collect(Collectors.joining("", "[", "]"));
    }

    private static ReportFields describe(ColumnStatus status) {
        ComputedColumn column = status.column();
        ReportFields fields = ReportFields.of(column, status).without("column", "outputs", "filter", "sql", "dialect");
        column.filter().ifPresent(filter -> fields.with("where", filter));
        column.sql().ifPresent(sql -> fields.with("sql", sql).with("dialect", column.dialect()));
        return fields;
    }
}
