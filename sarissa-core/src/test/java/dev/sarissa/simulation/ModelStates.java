package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.ColumnStatus;
import dev.sarissa.Snapshot;
import dev.sarissa.types.Batches;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The definitions and cell states of one version of the model, row by row as the manual defines them. */
final class ModelStates {
    /** By field id. */
    final SortedMap<Integer, Definition> definitions = new TreeMap<>();

    /** By field id, the version in which a column was first defined, or its values were last outdated. */
    final Map<Integer, Long> generations = new HashMap<>();

    private final Map<List<Long>, Mark> marks = new HashMap<>();
    private final ModelTable table;

    /** Whether the change that made this version has set the states itself. */
    boolean followed;

    enum State {
        FRESH,
        MISSING,
        STALE,
        WAITING,
        FAILED,
        EXCLUDED
    }

    record Definition(String description, String version, List<Integer> inputs, NullTest filter) {
        ModelFunction function() {
            return ModelFunction.of(description);
        }
    }

    /** A filter that asks whether a column is null. */
    record NullTest(int fieldId, boolean wantsNull) {
        static final NullTest NONE = new NullTest(ModelTable.KEY_FIELD, false);

        boolean passes(ModelTable table, long key) {
            return (table.value(key, fieldId) == null) == wantsNull;
        }
    }

    ModelStates(ModelTable table) {
        this.table = table;
    }

    void copy(ModelStates source) {
        definitions.clear();
        definitions.putAll(source.definitions);
        generations.clear();
        generations.putAll(source.generations);
        marks.clear();
        marks.putAll(source.marks);
    }

    Mark mark(long key, int fieldId) {
        return marks.getOrDefault(List.of(key, (long) fieldId), Mark.MISSING);
    }

    void mark(long key, int fieldId, Mark mark) {
        marks.put(List.of(key, (long) fieldId), mark);
    }

    /** A new row has the key. */
    void forget(long key) {
        marks.keySet().removeIf(cell -> cell.get(0) == key);
    }

    List<Long> inputs(long key, int fieldId) {
        return definitions.get(fieldId).inputs().stream()
                .map(input -> table.value(key, input))
                .toList();
    }

    boolean hasInputs(int fieldId) {
        return definitions.get(fieldId).inputs().stream().allMatch(table::has);
    }

    /** Without its column, a filter has left out the rows that it was tested on, and the model cannot tell which. */
    boolean hasEveryFilter() {
        return definitions.values().stream()
                .allMatch(definition -> table.has(definition.filter().fieldId()));
    }

    List<Integer> readers(int fieldId) {
        return definitions.keySet().stream()
                .filter(id -> definitions.get(id).inputs().contains(fieldId))
                .toList();
    }

    /** Takes in a change by a user: the rows that it added, the cells that it wrote, and the columns that it dropped. */
    void follow(ModelTable before) {
        definitions.keySet().removeIf(fieldId -> !table.has(fieldId));
        if (followed || definitions.isEmpty()) {
            return;
        }
        for (long key : table.rows.keySet()) {
            List<Integer> written = table.columns.stream()
                    .map(ModelTable.Col::id)
                    .filter(id -> table.cell(key, id).version() == table.version)
                    .toList();
            written.forEach(id -> readers(id)
                    .forEach(reader -> mark(key, reader, mark(key, reader).afterInputChange())));
            written.forEach(id -> mark(
                    key,
                    id,
                    before.rows.containsKey(key) || table.value(key, id) != null ? Mark.CORRECTED : Mark.MISSING));
        }
    }

    boolean waits(long key, int fieldId) {
        return definitions.get(fieldId).inputs().stream()
                .filter(definitions::containsKey)
                .anyMatch(input -> switch (state(key, input)) {
                    case FRESH, EXCLUDED -> false;
                    case STALE -> definitions.get(input).filter().passes(table, key);
                    case MISSING, WAITING, FAILED -> true;
                });
    }

    State state(long key, int fieldId) {
        Mark mark = mark(key, fieldId);
        if (waits(key, fieldId)) {
            return State.WAITING;
        } else if (mark.failed()) {
            return State.FAILED;
        } else if (mark.hasValue()) {
            return mark.stale() ? State.STALE : State.FRESH;
        }
        return definitions.get(fieldId).filter().passes(table, key) ? State.MISSING : State.EXCLUDED;
    }

    Set<Long> keys(int fieldId, State state) {
        return table.rows.keySet().stream()
                .filter(key -> state(key, fieldId) == state)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Whether a backfill under the column's definition has to compute a cell. */
    boolean isDue(long key, int fieldId) {
        State state = state(key, fieldId);
        return state == State.MISSING
                || (state == State.STALE && definitions.get(fieldId).filter().passes(table, key));
    }

    /** The table counts and selects every state as the model does, and a fresh cell holds its function's value. */
    void compare(Snapshot snapshot) {
        if (definitions.isEmpty() || !hasEveryFilter()) {
            return;
        }
        List<ColumnStatus> found = snapshot.status();
        check(
                found.size() == definitions.size(),
                () -> "Version " + table.version + " has the computed columns " + found);
        for (ColumnStatus status : found) {
            String name = status.column().name();
            int fieldId = table.column(name).id();
            List<Long> counts = List.of(
                    status.fresh(),
                    status.missing(),
                    status.stale(),
                    status.waiting(),
                    status.failed(),
                    status.excluded());
            List<Set<Long>> keys =
                    Stream.of(State.values()).map(state -> keys(fieldId, state)).toList();
            check(
                    counts.equals(keys.stream().map(some -> (long) some.size()).toList()),
                    () -> "Version %d has %s, but %s are %s"
                            .formatted(table.version, status, List.of(State.values()), keys));
            State tested = table.version % 2 == 0 ? State.FRESH : State.STALE;
            Set<Long> selected = new TreeSet<>();
            LongRows.drain(snapshot.scan()
                            .select(ModelTable.KEY)
                            .where("is_" + tested + "(" + name + ")")
                            .read())
                    .forEach(row -> selected.add(row[0]));
            check(
                    selected.equals(keys(fieldId, tested)),
                    () -> "In version %d, %s is %s in %s".formatted(table.version, name, tested, selected));
            if (status.failed() > 0) {
                Set<Long> ids = new HashSet<>();
                Batches.drain(
                        snapshot.errors(name),
                        batch -> IntStream.range(0, batch.getRowCount())
                                .forEach(
                                        row -> ids.add((Long) batch.getVector(0).getObject(row))));
                check(
                        ids.equals(keys(fieldId, State.FAILED).stream()
                                .map(table.rowIds::get)
                                .collect(Collectors.toSet())),
                        () -> name + " has errors in " + ids);
            }
            for (long key : hasInputs(fieldId) ? keys(fieldId, State.FRESH) : Set.<Long>of()) {
                check(
                        mark(key, fieldId).vouched()
                                || Objects.equals(
                                        table.value(key, fieldId),
                                        definitions.get(fieldId).function().apply(inputs(key, fieldId))),
                        () -> "In version %d, %s is fresh and wrong in row %d".formatted(table.version, name, key));
            }
        }
    }
}
