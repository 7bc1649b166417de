package dev.sarissa.internal.computed;

import dev.sarissa.ColumnStatus;
import dev.sarissa.ComputedColumn;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FunctionFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import dev.sarissa.internal.scan.batch.SliceReader;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Describes the computed columns of a version. It visits only the fragments that can have a cell which is not fresh. */
public final class StatusReader {
    private final RootContent content;
    private final CellReads reads;
    private final ColumnGraph graph;

    public StatusReader(RootContent content, SliceReader reader) {
        this.content = content;
        reads = new CellReads(content, reader);
        graph = new ColumnGraph(content);
    }

    private Stream<Column> columns() {
        return graph
                .refreshOrder(content.schema().computedColumns().stream()
                        .map(Column::id)
                        .toList())
                .stream();
    }

    public List<ComputedColumn> definitions() {
        return columns().map(this::describe).toList();
    }

    /** These computed columns and all that they read, each after its inputs. */
    public List<ComputedColumn> definitions(List<String> names) {
        List<Integer> ids = names.stream()
                .map(name -> content.schema().requireComputed(name).id())
                .toList();
        return graph.refreshOrder(ids).stream().map(this::describe).toList();
    }

    private ComputedColumn describe(Column column) {
        ColumnDefinition definition = column.definition();
        FunctionFields function = definition.getFunction();
        TableSchema schema = content.schema().withRowColumns();
        Function<NamedField, String> name = field -> Optional.ofNullable(schema.find(field.getId()))
                .map(Column::name)
                .orElse(field.getName());
        return new ComputedColumn(
                column.name(),
                function.getInputsList().stream().map(name).toList(),
                Definitions.siblings(content.schema(), column).stream()
                        .map(name)
                        .toList(),
                definition.getVersion(),
                function.getDescription(),
                Optional.of(function.getSql()).filter(sql -> !sql.isEmpty()),
                function.getDialect(),
                Optional.of(definition.getFilter().getPredicate()).filter(sql -> !sql.isEmpty()),
                Definitions.dropped(content.schema(), definition));
    }

    public List<ColumnStatus> status() {
        return columns().map(this::count).toList();
    }

    private ColumnStatus count(Column column) {
        ColumnCells cells = new ColumnCells(content, column.id(), column.definition());
        long[] counts = new long[5];
        FragmentSearch search = new FragmentSearch(content, 0).withAnyMarks(cells);
        // Which rows a filter leaves out, only their values can tell.
        UnwrittenRows unwritten =
                new UnwrittenRows(content, column.definition().hasFilter() ? Fragment.MAX_ID : search.leaveOutRest());
        unwritten
                .addWritten(search, column.id())
                .withBlocking(ColumnGraph.ids(column.definition().getFunction().getInputsList()))
                .fragments()
                .forEach(entry -> {
                    unwritten.visited(entry);
                    ColumnGraph.Partition rows =
                            graph.in(entry.key(), entry.value(), reads).partition(cells);
                    List<RoaringBitmap> sets =
                            List.of(rows.missing(), rows.stale(), rows.waiting(), rows.failed(), rows.excluded());
                    Arrays.setAll(
                            counts, state -> counts[state] + sets.get(state).getLongCardinality());
                });
        counts[0] += unwritten.rows();
        long fresh = content.root().state().fragments().totals().rows()
                - Arrays.stream(counts).sum();
        return new ColumnStatus(describe(column), fresh, counts[0], counts[1], counts[2], counts[3], counts[4]);
    }

    /** The rows in which a function of these columns has to wait. */
    public long waitingRows(List<Integer> inputs) {
        return new FragmentSearch(content, 0)
                .withBlocking(inputs)
                .fragments()
                .mapToLong(entry -> graph.in(entry.key(), entry.value(), reads)
                        .blocking(inputs)
                        .getLongCardinality())
                .sum();
    }
}
