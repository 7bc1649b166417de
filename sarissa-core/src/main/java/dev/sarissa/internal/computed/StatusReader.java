package dev.sarissa.internal.computed;

import dev.sarissa.ColumnStatus;
import dev.sarissa.ComputedColumn;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowError;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FunctionFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.scan.batch.SliceReader;
import dev.sarissa.types.ValueRows;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.roaringbitmap.RoaringBitmap;

/** Describes the computed columns of a version. It visits only the fragments that can have a cell which is not fresh. */
public final class StatusReader {
    private static final int ERRORS_PER_BATCH = 4096;
    private static final Schema ERRORS = new Schema(List.of(
            Column.ROW_ID.field(),
            Field.notNullable("type", ArrowType.Utf8.INSTANCE),
            Field.notNullable("message", ArrowType.Utf8.INSTANCE)));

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

    /** It goes through the fragments once for all columns, so that a column with many readers is examined once. */
    public List<ColumnStatus> status() {
        Map<Integer, Tally> tallies = new LinkedHashMap<>();
        columns().forEach(column -> tallies.put(column.id(), new Tally(column)));
        PriorityQueue<Visit> visits = new PriorityQueue<>(
                Comparator.comparingLong(visit -> visit.fragment().key()));
        for (Tally tally : tallies.values()) {
            ColumnGraph.ids(tally.cells.definition().getFunction().getInputsList()).stream()
                    .flatMap(input -> Stream.ofNullable(tallies.get(input)))
                    .forEach(input -> input.readers.add(tally));
            tally.nextVisit().ifPresent(visits::add);
        }
        while (!visits.isEmpty()) {
            Entry<Fragment> fragment = visits.element().fragment();
            Deque<Tally> due = new ArrayDeque<>();
            while (!visits.isEmpty() && visits.element().fragment().key() == fragment.key()) {
                due.add(visits.remove().tally());
                due.getLast().nextVisit().ifPresent(visits::add);
            }
            count(fragment, due);
        }
        return tallies.values().stream().map(Tally::toStatus).toList();
    }

    /** Counts these columns in one fragment, and those that they keep waiting there. */
    private void count(Entry<Fragment> fragment, Deque<Tally> due) {
        ColumnGraph.InFragment states = graph.in(fragment.key(), fragment.value(), reads);
        Set<Tally> seen = new HashSet<>(due);
        while (!due.isEmpty()) {
            Tally tally = due.remove();
            tally.add(states.partition(tally.cells));
            tally.unwritten.visited(fragment);
            if (!tally.readers.isEmpty()
                    && !states.blocking(tally.cells.fieldId()).isEmpty()) {
                tally.readers.stream().filter(seen::add).forEach(due::add);
            }
        }
    }

    private record Visit(Entry<Fragment> fragment, Tally tally) {}

    /** The cells of one column that are not fresh, in the fragments visited so far. */
    private final class Tally {
        private final Column column;
        private final ColumnCells cells;
        private final Iterator<Entry<Fragment>> fragments;
        private final List<Tally> readers = new ArrayList<>();
        private final UnwrittenRows unwritten;
        private final long[] counts = new long[5];

        Tally(Column column) {
            this.column = column;
            cells = new ColumnCells(content, column.id(), column.definition());
            FragmentSearch search = new FragmentSearch(content, 0).withAnyMarks(cells);
            // The cells that a filter leaves out, or that this column keeps waiting, take a visit to count.
            boolean visitsAll = column.definition().hasFilter()
                    || graph.readers(column.id()).findAny().isPresent();
            unwritten = new UnwrittenRows(content, visitsAll ? Fragment.MAX_ID : search.leaveOutRest());
            fragments = unwritten.addWritten(search, column.id()).fragments().iterator();
        }

        Optional<Visit> nextVisit() {
            return fragments.hasNext() ? Optional.of(new Visit(fragments.next(), this)) : Optional.empty();
        }

        void add(ColumnGraph.Partition rows) {
            List<RoaringBitmap> sets =
                    List.of(rows.missing(), rows.stale(), rows.waiting(), rows.failed(), rows.excluded());
            Arrays.setAll(counts, state -> counts[state] + sets.get(state).getLongCardinality());
        }

        ColumnStatus toStatus() {
            long fresh =
                    content.fragments().totals().rows() - Arrays.stream(counts).sum() - unwritten.rows();
            return new ColumnStatus(
                    describe(column), fresh, counts[0] + unwritten.rows(), counts[1], counts[2], counts[3], counts[4]);
        }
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

    /** The failed cells of a column, read a fragment at a time. */
    public ArrowReader errors(String name, BufferAllocator allocator) {
        Column computed = content.schema().requireComputed(name);
        ColumnCells cells = new ColumnCells(content, computed.id(), computed.definition());
        Stream<Entry<Fragment>> fragments =
                new FragmentSearch(content, 0).withFailures(computed.id()).fragments();
        return new ValueRows(ERRORS, fragments.flatMap(entry -> errors(cells, entry)), ERRORS_PER_BATCH, allocator);
    }

    private Stream<List<?>> errors(ColumnCells column, Entry<Fragment> entry) {
        ColumnGraph.InFragment states = graph.in(entry.key(), entry.value(), reads);
        RoaringBitmap failed = states.partition(column).failed();
        SortedMap<Integer, RowError> byRow = new TreeMap<>();
        states.states(column).failures().forEach((error, rows) -> {
            for (int row : RoaringBitmap.and(rows, failed)) {
                byRow.put(row, error);
            }
        });
        PrimitiveIterator.OfLong ids =
                Arrays.stream(reads.rowIds(entry.key(), entry.value(), failed)).iterator();
        return byRow.values().stream().map(error -> List.of(ids.nextLong(), error.type(), error.message()));
    }
}
