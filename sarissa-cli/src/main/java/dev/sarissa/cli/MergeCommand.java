package dev.sarissa.cli;

import dev.sarissa.InvalidInputException;
import dev.sarissa.MergeOptions;
import dev.sarissa.MergeOptions.WhenMatched;
import dev.sarissa.MergeOptions.WhenNotMatched;
import dev.sarissa.MergeReport;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.sql.input.Destination;
import dev.sarissa.sql.input.Inputs;
import dev.sarissa.sql.value.Fields;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "merge", description = "Update, insert or delete rows by key, or attach columns, from files.")
final class MergeCommand implements Subcommand {
    private static final Pattern REPEATED_KEY =
            Pattern.compile("^Rows (\\d+) and (\\d+) of the data \\(counting from 0\\)");
    private static final Pattern NULL_KEY =
            Pattern.compile("(?<= is null in )row (\\d+) of the data \\(counting from 0\\)");

    @Mixin
    private LoadOptions load = new LoadOptions();

    @Option(
            names = "--on",
            required = true,
            paramLabel = "A,B",
            description = "The key columns. In the files, no key may be null or come twice.")
    private List<String> keys = new ArrayList<>();

    @Option(
            names = "--when-matched",
            paramLabel = "ACTION",
            description = "For a row whose key is in the files: update, delete or ignore. Default: update.")
    private WhenMatched whenMatched = WhenMatched.UPDATE;

    @Option(
            names = "--when-not-matched",
            paramLabel = "ACTION",
            description =
                    "For a key that the table lacks: insert or ignore. Default: insert, but ignore with delete or --add-columns.")
    private @Nullable WhenNotMatched whenNotMatched;

    @Option(names = "--add-columns", description = "Add the columns that the table lacks.")
    private boolean addColumns;

    @Option(
            names = "--absent-is-null",
            description = "Write null where a file or a JSON object lacks a column that others have.")
    private boolean absentIsNull;

    @Mixin
    private KeyOption key = new KeyOption();

    @Override
    public void run(Context context) throws IOException {
        Table table = context.session().open(load.location());
        Snapshot before = table.latest();
        MergeOptions options = options(before);
        MergeReport report;
        List<Field> given;
        try (Inputs rows = load.openFor(context, Destination.mergeInto(before, options, absentIsNull))) {
            given = rows.getVectorSchemaRoot().getSchema().getFields();
            report = merge(table, rows, options);
        }
        context.fields(report).field("version", Math.max(report.version(), before.version()));
        String counts = "%s updated, %s inserted, %s deleted, %s unchanged"
                .formatted(
                        Texts.count(report.updated(), "row"),
                        Units.number(report.inserted()),
                        Units.number(report.deleted()),
                        Units.number(report.unchanged()));
        context.say((report.repeated()
                        ? "Nothing changed: this key made the merge of version %2$d, with %1$s."
                        : "Merged: %s. The table is at version %d.")
                .formatted(counts, report.version()));
        reportColumns(context, report.repeated() ? List.of() : given, before);
        if (report.unmatched() > 0) {
            context.say(
                    "Left out %s with a key that the table lacks.".formatted(Texts.count(report.unmatched(), "row")));
        }
        Reports.staleCells(context, report.staleCells());
    }

    private static void reportColumns(Context context, List<Field> given, Snapshot before) {
        List<String> known = Fields.names(before.schema());
        List<Field> added = given.stream()
                .filter(field -> !known.contains(field.getName()) && !Scan.ROW_ID.equals(field.getName()))
                .toList();
        context.field("columns_added", added.stream().map(Field::getName).toList());
        for (Field field : added) {
            context.say("Added column '%s', of type %s.".formatted(field.getName(), SqlTypes.name(field)));
        }
    }

    /** The table numbers the rows of all files together, so its refusals of keys are given the file and line. */
    private MergeReport merge(Table table, Inputs rows, MergeOptions options) {
        try {
            return key.applyTo(table).merge(rows, options);
        } catch (InvalidInputException e) {
            String message = String.valueOf(e.getMessage());
            Matcher repeated = REPEATED_KEY.matcher(message);
            if (repeated.find()) {
                String both = "The rows at %s and at %s".formatted(place(rows, repeated, 1), place(rows, repeated, 2));
                throw new InvalidInputException(repeated.replaceFirst(Matcher.quoteReplacement(both)), e);
            }
            Matcher absent = NULL_KEY.matcher(message);
            if (message.startsWith("The key ") && absent.find()) {
                throw new InvalidInputException(
                        absent.replaceFirst(Matcher.quoteReplacement(place(rows, absent, 1))), e);
            }
            throw e;
        }
    }

    private static String place(Inputs rows, Matcher match, int group) {
        return rows.placeOf(Long.parseLong(match.group(group)));
    }

    private MergeOptions options(Snapshot table) {
        MergeOptions options = MergeOptions.on(ColumnLists.names(keys, Fields.names(table.schema())))
                .withWhenMatched(whenMatched)
                .withAddColumns(addColumns)
                .withWriteOptions(load.writeOptions());
        return whenNotMatched == null ? options : options.withWhenNotMatched(whenNotMatched);
    }
}
