package dev.sarissa.cli;

import dev.sarissa.ColumnInfo;
import dev.sarissa.ColumnUsage;
import dev.sarissa.FragmentCursor;
import dev.sarissa.IndexType;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.TreeReport;
import dev.sarissa.sql.output.Grid;
import dev.sarissa.sql.value.SqlTypes;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.work.ReportFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "info", description = "Show the schema, sizes, column versions and tree shape.")
final class InfoCommand extends TableAction {
    /** Up to this many fragments, reading the whole fragment tree takes no time that a user would notice. */
    private static final long FRAGMENTS_WALKED_MAX = 50_000;

    /** The same for reading every column's manifest, in fragments times columns. */
    private static final long ENTRIES_WALKED_MAX = 500_000;

    @Mixin
    private VersionOptions version = new VersionOptions();

    @Option(
            names = "--full",
            description =
                    "Read every metadata node: give data sizes and tree shapes however large the table is, and for each column.")
    private boolean full;

    @Override
    void run(Context context, Table table) throws IOException {
        Snapshot snapshot = version.snapshot(table);
        SortedMap<String, Long> tags = table.tags();
        context.field("location", table.location())
                .field("version", snapshot.version())
                .field("time", snapshot.time())
                .field("rows", snapshot.rowCount())
                .field("fragments", snapshot.fragmentCount())
                .field("tags", tags);
        Grid summary = context.grid("table", table.location());
        summary.row("version", "%d, committed %s".formatted(snapshot.version(), snapshot.time()));
        summary.row("rows", Units.number(snapshot.rowCount()));
        summary.row("fragments", Units.number(snapshot.fragmentCount()));
        if (!tags.isEmpty()) {
            summary.row(
                    "tags",
                    tags.entrySet().stream()
                            .map(tag -> "%s (%d)".formatted(tag.getKey(), tag.getValue()))
                            .collect(Collectors.joining(", ")));
        }
        if (full || snapshot.fragmentCount() <= FRAGMENTS_WALKED_MAX) {
            walk(context, snapshot, summary);
        } else {
            summary.row("sizes", "--full reads them, and the tree's shape");
        }
        if (full || areManifestsAffordable(snapshot)) {
            countUnchecked(context, snapshot, summary);
        }
        summary.finish();
        context.say("");
        columns(context, snapshot);
    }

    private static void walk(Context context, Snapshot snapshot, Grid summary) throws IOException {
        long bytes =
                snapshot.columns().stream().mapToLong(ColumnInfo::patchBytes).sum();
        long deleted = 0;
        for (FragmentCursor fragment = snapshot.fragmentCursor(); fragment.next(); ) {
            bytes += fragment.bytes();
            deleted += fragment.deletedRows();
        }
        TreeReport tree = snapshot.fragmentTree();
        context.field("deleted_rows", deleted).field("data_bytes", bytes).field("tree", describe(tree));
        summary.row("deleted rows", Units.number(deleted));
        summary.row("data", Units.bytes(bytes));
        summary.row("fragment tree", shape(tree));
    }

    private static boolean areManifestsAffordable(Snapshot snapshot) {
        int columns = snapshot.schema().getFields().size();
        return snapshot.fragmentCount() <= Math.min(FRAGMENTS_WALKED_MAX, ENTRIES_WALKED_MAX / columns);
    }

    private static void countUnchecked(Context context, Snapshot snapshot, Grid summary) throws IOException {
        long bytes = snapshot.uncheckedBytes();
        context.field("unchecked_bytes", bytes);
        if (bytes > 0) {
            summary.row("unchecked", Units.bytes(bytes) + " with no block checksums; 'sarissa checksum' records them");
        }
    }

    private void columns(Context context, Snapshot snapshot) throws IOException {
        List<ReportFields> columns = new ArrayList<>();
        List<ColumnInfo> infos = snapshot.columns();
        Iterator<ColumnUsage> usages = full || areManifestsAffordable(snapshot)
                ? snapshot.columnUsage().iterator()
                : Collections.emptyIterator();
        long rows = snapshot.rowCount();
        Grid grid = context.grid(
                        "column",
                        "type",
                        "id",
                        "version",
                        "written",
                        "in files of",
                        "patches",
                        "patch size",
                        "indexes",
                        full ? "manifest" : "")
                .alignRight(2, 3, 4, 5, 6, 7);
        for (ColumnInfo column : infos) {
            ColumnUsage usage = usages.hasNext() ? usages.next() : null;
            List<String> indexes =
                    column.indexes().stream().map(IndexType::word).toList();
            Field field = column.field();
            ReportFields entry = ReportFields.of()
                    .with("name", field.getName())
                    .with("type", SqlTypes.name(field))
                    .with("nullable", field.isNullable())
                    .and(column)
                    .without("field")
                    .with("indexes", indexes);
            if (usage != null) {
                entry.and(usage);
            }
            String manifest = "";
            if (full && column.patches() > 0) {
                TreeReport tree = snapshot.columnTree(field.getName());
                entry.put("tree", describe(tree));
                manifest = shape(tree);
            }
            columns.add(entry);
            grid.row(
                    field.getName(),
                    SqlTypes.name(field) + (field.isNullable() ? "" : " NOT NULL"),
                    Integer.toString(column.fieldId()),
                    Long.toString(column.version()),
                    usage == null ? "?" : percent(usage.writtenRows(), rows),
                    usage == null ? "?" : Units.bytes(usage.fileBytes()),
                    Units.number(column.patches()),
                    Units.bytes(column.patchBytes()),
                    String.join(", ", indexes)
                            + (usage == null || usage.unindexedRows() == 0
                                    ? ""
                                    : " (to build for " + Texts.count(usage.unindexedRows(), "row") + ")"),
                    manifest);
        }
        grid.finish();
        context.field("columns", columns);
    }

    /** Rounded down, so that 100% means every row. */
    private static String percent(long part, long whole) {
        return (part == whole ? 100 : Math.min(99, (int) (100.0 * part / whole))) + "%";
    }

    private static String shape(TreeReport tree) {
        String nodes =
                tree.levels().stream().map(level -> Units.number(level.nodes())).collect(Collectors.joining(" / "));
        return "%s, height %d, nodes by level %s, flush depth %d"
                .formatted(Units.bytes(tree.bytes()), tree.height(), nodes, tree.flushDepth());
    }

    private static ReportFields describe(TreeReport tree) {
        return ReportFields.of(tree)
                .with("height", tree.height())
                .with("bytes", tree.bytes())
                .with("flush_depth", tree.flushDepth());
    }
}
