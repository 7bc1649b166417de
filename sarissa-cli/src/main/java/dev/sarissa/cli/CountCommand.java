package dev.sarissa.cli;

import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "count", description = "Count rows.")
final class CountCommand extends TableAction {
    @Option(names = "--where", paramLabel = "P", description = "Count the rows that match an SQL predicate.")
    private @Nullable String predicate;

    @Mixin
    private VersionOptions version = new VersionOptions();

    @Override
    void run(Context context, Table table) {
        Snapshot snapshot = version.snapshot(table);
        long rows = predicate == null
                ? snapshot.rowCount()
                : snapshot.scan().where(predicate).count();
        context.field("version", snapshot.version()).field("rows", rows);
        context.say(Long.toString(rows));
    }
}
