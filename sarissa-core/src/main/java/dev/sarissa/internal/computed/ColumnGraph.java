package dev.sarissa.internal.computed;

import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.StateTest;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** The computed columns of one state of the table, and what each of them reads. It is thread-safe if the content is. */
public record ColumnGraph(Content content) {
    public static List<Integer> ids(List<NamedField> fields) {
        return fields.stream().map(NamedField::getId).toList();
    }

    /** The computed ones among these columns, and all the computed columns that they read, each after its inputs. */
    public List<Column> upstreamFirst(List<Integer> fieldIds) {
        return ordered(fieldIds, false);
    }

    /** The same with the computed columns that their filters read. */
    List<Column> refreshOrder(List<Integer> fieldIds) {
        return ordered(fieldIds, true);
    }

    private List<Column> ordered(List<Integer> fieldIds, boolean withFilters) {
        Set<Integer> seen = new HashSet<>();
        List<Column> ordered = new ArrayList<>();
        fieldIds.forEach(id -> visit(id, withFilters, seen, ordered));
        return ordered;
    }

    /** A filter may read a column that is computed from its own, so its columns come first only where they can. */
    private void visit(int fieldId, boolean withFilters, Set<Integer> seen, List<Column> ordered) {
        Column column = content.schema().find(fieldId);
        if (column != null && column.isComputed() && seen.add(fieldId)) {
            ColumnDefinition definition = column.definition();
            ids(definition.getFunction().getInputsList()).forEach(input -> visit(input, withFilters, seen, ordered));
            for (int read : withFilters ? ids(definition.getFilter().getColumnsList()) : List.<Integer>of()) {
                List<Column> needed = upstreamFirst(List.of(StateTest.subjectOf(read)));
                if (needed.stream().noneMatch(other -> seen.contains(other.id()) && !ordered.contains(other))) {
                    visit(StateTest.subjectOf(read), true, seen, ordered);
                }
            }
            ordered.add(column);
        }
    }

    /** Whether a function of these inputs would read a column, at any remove. */
    public boolean reaches(List<Integer> inputs, int fieldId) {
        return inputs.contains(fieldId)
                || upstreamFirst(inputs).stream()
                        .anyMatch(
                                column -> ids(column.definition().getFunction().getInputsList())
                                        .contains(fieldId));
    }

    /** The table's columns behind those that a scan reads. A state depends on all that its column reads, at any remove. */
    public List<Column> behind(List<Column> read) {
        return read.stream()
                .flatMap(column -> StateTest.of(column.id()) == null
                        ? Stream.of(column)
                        : upstreamFirst(List.of(StateTest.subjectOf(column.id()))).stream()
                                .flatMap(this::withSources))
                .distinct()
                .toList();
    }

    private Stream<Column> withSources(Column column) {
        ColumnDefinition definition = column.definition();
        Stream<Column> sources = Stream.concat(
                        definition.getFunction().getInputsList().stream(),
                        definition.getFilter().getColumnsList().stream())
                .flatMap(field -> Stream.ofNullable(content.schema().find(field.getId())));
        return Stream.concat(Stream.of(column), sources);
    }

    /** The states of one fragment. It remembers them, and is for one thread. */
    public InFragment in(long fragmentId, Fragment fragment, Examiner examiner) {
        return new InFragment(fragmentId, fragment, examiner);
    }

    /** A fragment's live rows, each in one set. The rest are fresh. */
    record Partition(
            RoaringBitmap waiting,
            RoaringBitmap failed,
            RoaringBitmap stale,
            RoaringBitmap excluded,
            RoaringBitmap missing) {
        RoaringBitmap notFresh() {
            return RoaringBitmap.or(waiting, failed, stale, excluded, missing);
        }
    }

    /** See {@link #in}. */
    public final class InFragment {
        private final long fragmentId;
        private final Fragment fragment;
        private final Map<Integer, CellStates> states = new HashMap<>();
        private final Map<Integer, RoaringBitmap> blocking = new HashMap<>();
        private final Examiner examiner;

        private InFragment(long fragmentId, Fragment fragment, Examiner examiner) {
            this.examiner = examiner;
            this.fragmentId = fragmentId;
            this.fragment = fragment;
        }

        /** The rows in which a column keeps those that read it waiting. The caller must not change them. */
        public RoaringBitmap blocking(int fieldId) {
            RoaringBitmap rows = blocking.get(fieldId);
            if (rows == null) {
                // Only damage makes a cycle, and this entry ends it.
                blocking.put(fieldId, new RoaringBitmap());
                ColumnCells column = ColumnCells.of(content, fieldId);
                rows = column == null
                        ? new RoaringBitmap()
                        : RoaringBitmap.or(
                                waiting(column),
                                states(column).toCompute(),
                                states(column).failed());
                blocking.put(fieldId, rows);
            }
            return rows;
        }

        private RoaringBitmap waiting(ColumnCells column) {
            return blocking(ids(column.definition().getFunction().getInputsList()));
        }

        /** The rows in which a function of these columns has to wait. */
        public RoaringBitmap blocking(List<Integer> fieldIds) {
            RoaringBitmap rows = new RoaringBitmap();
            fieldIds.forEach(fieldId -> rows.or(blocking(fieldId)));
            return rows;
        }

        CellStates states(ColumnCells column) {
            return states.computeIfAbsent(column.fieldId(), id -> {
                CellStates found = column.states(fragmentId, fragment);
                examiner.examine(column, fragmentId, fragment, found);
                return found;
            });
        }

        Partition partition(ColumnCells column) {
            CellStates own = states(column);
            RoaringBitmap taken = new RoaringBitmap();
            UnaryOperator<RoaringBitmap> rest = rows -> {
                RoaringBitmap left = RoaringBitmap.andNot(rows, taken);
                taken.or(left);
                return left;
            };
            return new Partition(
                    rest.apply(waiting(column)),
                    rest.apply(own.failed()),
                    rest.apply(own.stale),
                    rest.apply(RoaringBitmap.and(own.missing, own.excluded)),
                    rest.apply(own.missing));
        }

        /** The layers of a column, which may be one of the {@linkplain StateTest tests} of a state. */
        public List<Values> layers(int fieldId) {
            StateTest test = StateTest.of(fieldId);
            if (test == null) {
                return content.layers(fieldId, fragmentId, fragment);
            }
            ColumnCells column = ColumnCells.of(content, StateTest.subjectOf(fieldId));
            RoaringBitmap passing = new RoaringBitmap();
            if (column != null) {
                Partition rows = partition(column);
                passing = test == StateTest.IS_STALE
                        ? rows.stale()
                        : RoaringBitmap.flip(rows.notFresh(), 0L, fragment.rows());
            }
            return StateTest.layers(fragment.rows(), passing);
        }
    }

    /** Whether other values in these rows of a column would take a value or an error from a column that reads it. */
    public boolean isReliedOn(int fieldId, long fragmentId, Fragment fragment, RoaringBitmap rows) {
        return readers(fieldId).anyMatch(column -> {
            CellStates states = new ColumnCells(content, column.id(), column.definition()).states(fragmentId, fragment);
            return !RoaringBitmap.or(states.missing, states.stale).contains(rows)
                    || RoaringBitmap.intersects(states.failed(), rows);
        });
    }

    /** The computed columns whose functions read a column. */
    public Stream<Column> readers(int fieldId) {
        return content.schema().computedColumns().stream()
                .filter(column ->
                        ids(column.definition().getFunction().getInputsList()).contains(fieldId));
    }
}
