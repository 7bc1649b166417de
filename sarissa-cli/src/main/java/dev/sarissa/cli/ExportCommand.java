package dev.sarissa.cli;

import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.work.ReportFields;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "export", description = "Write a version as a Lance dataset that points at the table's files.")
final class ExportCommand extends TableAction {
    @Parameters(index = "1", paramLabel = "LANCE_DATASET", description = "A new place, or that of an earlier export.")
    private String dataset = "";

    @Option(names = "--version", paramLabel = "N", description = "The version to export. Default: the latest.")
    private @Nullable Long version;

    @Option(names = "--tag", paramLabel = "TAG", description = "Export the version that a tag names.")
    private @Nullable String tag;

    @Option(names = "--copy", description = "Copy the rows, so that the dataset does not need the table.")
    private boolean copy;

    @Option(names = "--unpin", description = "Export nothing, and let cleanup delete what only this dataset needs.")
    private boolean unpin;

    @Override
    void run(Context context, Table table) {
        if (unpin) {
            unpin(context, table);
            return;
        }
        ExportReport report = table.export(dataset, options(table));
        context.field("version", table.latest().version())
                .fields(ReportFields.of(report)
                        .renamed("version", "exported_version")
                        .without("pin"));
        report.pin().ifPresent(pin -> context.field("pin", pin));
        report.warnings().forEach(context::warn);
        context.say("Exported version %d as version %d of %s: %s, with %s written."
                .formatted(
                        report.version(),
                        report.lanceVersion(),
                        dataset,
                        Texts.count(report.rows(), "row"),
                        Texts.count(report.filesWritten(), "data file")));
        if (report.pin().isPresent()) {
            context.say("The dataset reads the table's files. Cleanup keeps them until you export with --unpin.");
        }
    }

    private void unpin(Context context, Table table) {
        if (copy || version != null || tag != null) {
            throw new InvalidInputException(
                    "--unpin releases every export to the dataset. Leave the other options out.");
        }
        context.field("version", table.unpinExport(dataset).version());
        context.say("Removed the pins of %s. It may stop working after the next cleanup.".formatted(dataset));
    }

    private ExportOptions options(Table table) {
        ExportOptions options = ExportOptions.defaults().withCopy(copy);
        if (version != null && tag != null) {
            throw new InvalidInputException("--version and --tag each choose what to export. Give only one.");
        } else if (version != null) {
            return options.withVersion(version);
        }
        return tag == null ? options : options.withVersion(table.tagged(tag).version());
    }
}
