package dev.sarissa.cli;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.output.OutputFormat;
import dev.sarissa.sql.output.RowOutput;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where and how a command writes rows. */
final class OutputFlags {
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

    /** Checks the options before it asks for the rows, and sets the field {@code rows}. */
    void write(Context context, Supplier<ArrowReader> source) throws IOException {
        OutputFormat chosen =
                format != null ? format : output != null ? OutputFormat.ofFile(output) : OutputFormat.TABLE;
        if (output != null && List.of("-", "/dev/stdout").contains(output.toString())) {
            output = null;
        }
        boolean toTerminal = output == null && context.console().outIsTerminal();
        checkOutput(context, chosen, toTerminal);

        long count;
        try (ArrowReader rows = source.get()) {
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
        context.field("rows", count);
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
}
