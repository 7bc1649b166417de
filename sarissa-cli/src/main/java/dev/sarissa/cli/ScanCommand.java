package dev.sarissa.cli;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.sql.output.OutputFormat;
import dev.sarissa.sql.output.RowOutput;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "scan", description = "Read rows.")
final class ScanCommand extends TableAction {
    @Option(
            names = "--columns",
            paramLabel = "A,B",
            description = "The columns to read; _rowid, _rowaddr and fields such as meta.lang can be among them.")
    private List<String> columns = new ArrayList<>();

    @Option(names = "--where", paramLabel = "P", description = "Keep the rows that match an SQL predicate.")
    private @Nullable String predicate;

    @Option(names = "--limit", paramLabel = "N", description = "Stop after N rows.")
    private @Nullable Long limit;

    @Mixin
    private VersionOptions version = new VersionOptions();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "table, csv, jsonl, arrow or parquet. Default: by the ending of --output, else table.")
    private @Nullable OutputFormat format;

    @Option(
            names = "--output",
            paramLabel = "FILE",
            description = "Write this file, which appears whole or not at all.")
    private @Nullable Path output;

    @Option(
            names = "--escape-formulas",
            description = "In CSV, put an apostrophe before text that a spreadsheet would run.")
    private boolean escapeFormulas;

    @Override
    void run(Context context, Table table) throws IOException {
        OutputFormat chosen =
                format != null ? format : output != null ? OutputFormat.ofFile(output) : OutputFormat.TABLE;
        if (output != null && List.of("-", "/dev/stdout").contains(output.toString())) {
            output = null;
        }
        boolean toTerminal = output == null && context.console().outIsTerminal();
        checkOutput(context, chosen, toTerminal);
        Snapshot snapshot = version.snapshot(table);
        long count;
        try (ArrowReader rows = scan(snapshot).read()) {
            RowOutput writer = new RowOutput(rows, context.session().allocator(), toTerminal, escapeFormulas);
            if (output != null) {
                count = writer.toFile(chosen, output);
                context.say("Wrote %s to %s.".formatted(Texts.count(count, "row"), output));
            } else if (context.isJson()) {
                context.json().writeArrayFieldStart("data");
                count = writer.toJson(context.json());
                context.json().writeEndArray();
            } else {
                count = writer.toStream(chosen, context.console().out());
            }
        }
        context.field("version", snapshot.version()).field("rows", count);
    }

    private void checkOutput(Context context, OutputFormat chosen, boolean toTerminal) {
        if (escapeFormulas && chosen != OutputFormat.CSV) {
            throw new InvalidInputException("--escape-formulas is for CSV. Give --format csv.");
        } else if (output == null && context.isJson() && (chosen.isBinary() || chosen == OutputFormat.CSV)) {
            throw new InvalidInputException(
                    "--json and this --format both need standard output. Send the rows to a file with --output.");
        } else if (toTerminal && chosen.isBinary()) {
            throw new InvalidInputException(
                    "This format is binary, and standard output is a terminal. Give --output, or a pipe.");
        }
    }

    private Scan scan(Snapshot snapshot) {
        Scan scan = snapshot.scan();
        if (predicate != null) {
            scan = scan.where(predicate);
        }
        if (!columns.isEmpty()) {
            List<String> known = Fields.names(snapshot.schema());
            scan = scan.select(ColumnLists.names(columns, known));
        }
        return limit == null ? scan : scan.limit(limit);
    }
}
