package dev.sarissa.cli;

import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.sql.value.Fields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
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

    @Mixin
    private OutputFlags output = new OutputFlags();

    @Override
    void run(Context context, Table table) throws IOException {
        Snapshot snapshot = version.snapshot(table);
        context.field("version", snapshot.version());
        output.write(context, () -> scan(snapshot).read());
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
