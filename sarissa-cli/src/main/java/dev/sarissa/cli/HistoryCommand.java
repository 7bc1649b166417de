package dev.sarissa.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.sql.output.Grid;
import dev.sarissa.sql.value.JsonValues;
import dev.sarissa.work.ReportFields;
import java.io.IOException;
import java.util.Iterator;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "history", description = "List the retained versions, newest first.")
final class HistoryCommand extends TableAction {
    @Option(names = "--limit", paramLabel = "N", description = "Show only the newest N versions.")
    private long limit = Long.MAX_VALUE;

    @Override
    void run(Context context, Table table) throws IOException {
        if (limit < 0) {
            throw new InvalidInputException("--limit must be at least 0, but is %d.".formatted(limit));
        }
        context.field("version", table.latest().version());
        try (Stream<Version> history = table.history()) {
            Iterator<Version> versions = history.limit(limit).iterator();
            if (context.isJson()) {
                writeJson(context.json(), versions);
            } else {
                writeText(
                        context.grid("version", "time", "operation", "rows", "fragments", "author", "detail")
                                .alignRight(0, 3, 4),
                        versions);
            }
        }
    }

    private static void writeJson(JsonGenerator json, Iterator<Version> versions) throws IOException {
        json.writeArrayFieldStart("versions");
        while (versions.hasNext()) {
            Version version = versions.next();
            JsonValues.write(
                    json,
                    ReportFields.of()
                            .with("version", version.number())
                            .with("time", version.time())
                            .with("changes", version.changes()));
        }
        json.writeEndArray();
    }

    private static void writeText(Grid grid, Iterator<Version> versions) throws IOException {
        while (versions.hasNext()) {
            Version version = versions.next();
            for (Version.Change change : version.changes()) {
                grid.row(
                        Long.toString(version.number()),
                        version.time().toString(),
                        change.operation(),
                        Units.number(change.rows()),
                        Units.number(change.fragments()),
                        change.author(),
                        change.detail());
            }
        }
        grid.finish();
    }
}
