package dev.sarissa.cli;

import dev.sarissa.ImportOptions;
import dev.sarissa.ImportReport;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Snapshot;
import dev.sarissa.sql.value.Texts;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "import", description = "Make a table from a Lance dataset, without copying its data.")
final class ImportCommand implements Subcommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "Where to make the table: a path or URI.")
    private String location = "";

    @Parameters(index = "1", paramLabel = "LANCE_DATASET", description = "The dataset: a path or URI.")
    private String dataset = "";

    @Option(names = "--version", paramLabel = "N", description = "The dataset's version. Default: the latest.")
    private @Nullable Long version;

    @Option(names = "--tag", paramLabel = "TAG", description = "Import the version that a Lance tag names.")
    private @Nullable String tag;

    @Option(names = "--columns", paramLabel = "A,B", description = "The columns to import. Default: all.")
    private List<String> columns = new ArrayList<>();

    @Option(names = "--copy", description = "Copy the rows. The dataset is then not tagged, and may be deleted.")
    private boolean copy;

    @Option(
            names = "--max-checksum-bytes",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description =
                    "Read the files and record their block checksums if they have at most this size. Default: 16GiB.")
    private @Nullable Long maxChecksumBytes;

    @Override
    public void run(Context context) {
        ImportReport report = context.session().importTable(location, dataset, options());
        Snapshot first = report.table().latest();
        context.field("version", first.version())
                .field("rows", first.rowCount())
                .field("fragments", first.fragmentCount())
                .field("lance_version", report.lanceVersion())
                .field("warnings", report.warnings());
        report.warnings().forEach(context::warn);
        context.say("Imported version %d of %s as %s: %s in %s."
                .formatted(
                        report.lanceVersion(),
                        dataset,
                        location,
                        Texts.count(first.rowCount(), "row"),
                        Texts.count(first.fragmentCount(), "fragment")));
        if (report.lanceTag().isPresent()) {
            context.field("lance_tag", report.lanceTag().get());
            context.say("The table reads the dataset's files. Keep the dataset, and its tag '%s'."
                    .formatted(report.lanceTag().get()));
        }
    }

    private ImportOptions options() {
        ImportOptions options = ImportOptions.defaults().withCopy(copy);
        if (!columns.isEmpty()) {
            options = options.withColumns(ColumnLists.names(columns, List.of()));
        }
        if (maxChecksumBytes != null) {
            options = options.withMaxChecksumBytes(maxChecksumBytes);
        }
        if (version != null && tag != null) {
            throw new InvalidInputException("--version and --tag each choose what to import. Give only one.");
        } else if (version != null) {
            return options.withVersion(version);
        }
        return tag == null ? options : options.withTag(tag);
    }
}
