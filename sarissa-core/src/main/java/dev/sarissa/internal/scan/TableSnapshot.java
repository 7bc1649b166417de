package dev.sarissa.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ColumnInfo;
import dev.sarissa.ColumnStatus;
import dev.sarissa.ColumnUsage;
import dev.sarissa.ComputedColumn;
import dev.sarissa.FragmentCursor;
import dev.sarissa.FragmentInfo;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.TreeReport;
import dev.sarissa.internal.computed.StatusReader;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.FragmentSizes;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.UncheckedFiles;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.tree.Totals;
import dev.sarissa.internal.metadata.tree.TreeInspector;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** A snapshot of one row source. */
public record TableSnapshot(TableContext table, RowSource source) implements Snapshot {
    public static TableSnapshot of(TableContext table, RootContent content) {
        return new TableSnapshot(table, new RowSource.Committed(content));
    }

    private Root root() {
        return source.content().root();
    }

    @Override
    public long version() {
        return root().version();
    }

    @Override
    public Instant time() {
        return Instant.ofEpochMilli(root().timeBy(table.environment().nowMillis()));
    }

    @Override
    public Schema schema() {
        return source.schema().arrow();
    }

    @Override
    public List<String> clusterColumns() {
        return source.content().header().config().clusterFields().stream()
                .map(id -> requireNonNull(source.schema().find(id)).name())
                .toList();
    }

    @Override
    public boolean isCommitted() {
        return source.isCommitted();
    }

    @Override
    public List<String> stagedColumns() {
        return source.schema().columns().stream()
                .filter(column -> source.isStaged(column.id()))
                .map(Column::name)
                .toList();
    }

    @Override
    public long rowCount() {
        return scan().count();
    }

    @Override
    public long fragmentCount() {
        return root().state().fragments().totals().entries();
    }

    @Override
    public Stream<FragmentInfo> fragments() {
        return root().state().fragments().scan().map(entry -> {
            Fragment fragment = entry.value();
            return new FragmentInfo(
                    entry.key(), fragment.rows(), fragment.deleted().count(), fragment.bytes());
        });
    }

    @Override
    public List<ColumnInfo> columns() {
        return source.schema().columns().stream()
                .map(column -> {
                    ColumnPointer pointer = source.content().pointer(column.id());
                    Totals totals = pointer == null
                            ? Totals.ZERO
                            : pointer.manifest().summary().totals();
                    long version = pointer == null ? 0 : pointer.version();
                    return new ColumnInfo(
                            column.id(), column.field(), version, totals.files(), totals.bytes(), column.indexes());
                })
                .toList();
    }

    private StatusReader states() {
        return new StatusReader(source.content(), table.reader());
    }

    @Override
    public List<ComputedColumn> computedColumns() {
        return states().definitions();
    }

    @Override
    public List<ComputedColumn> computedColumns(List<String> columns) {
        return states().definitions(columns);
    }

    @Override
    public List<ColumnStatus> status() {
        return states().status();
    }

    @Override
    public ArrowReader errors(String column) {
        return states().errors(column, table.files().allocator());
    }

    @Override
    public List<ColumnUsage> columnUsage() {
        List<Column> columns = source.schema().columns();
        List<UsageTally> tallies = columns.stream()
                .map(column -> new UsageTally(column, table.storage()))
                .toList();
        root().state().fragments().scan().forEach(entry -> {
            FragmentSlice slice = source.slice(entry.key(), entry.value(), columns);
            for (int i = 0; i < tallies.size(); i++) {
                tallies.get(i).add(slice, slice.layers().get(i));
            }
        });
        return tallies.stream().map(UsageTally::toUsage).toList();
    }

    @Override
    public long uncheckedBytes() {
        return UncheckedFiles.bytes(source.content(), Long.MAX_VALUE);
    }

    @Override
    public FragmentCursor fragmentCursor() {
        return new FragmentSizes(root().state().fragments());
    }

    @Override
    public TreeReport fragmentTree() {
        return TreeInspector.report(root().state().fragments());
    }

    @Override
    public TreeReport columnTree(String column) {
        return TreeInspector.report(
                source.content().manifest(source.schema().require(column).id()));
    }

    @Override
    public Scan scan() {
        return TableScan.all(table, source);
    }

    @Override
    public String toString() {
        return "version %d of %s".formatted(version(), table.storage().location());
    }
}
