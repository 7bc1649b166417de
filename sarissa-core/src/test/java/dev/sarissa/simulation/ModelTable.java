package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/** One version of the model: plain maps, with no fragment, file or patch. It is edited only while it is being made. */
final class ModelTable {
    /** The column that tells rows apart. Nothing writes, renames or drops it. */
    static final String KEY = "id";

    static final int KEY_FIELD = 1;

    final long version;
    final List<Col> columns = new ArrayList<>();

    /** By key, and then by field id. */
    final SortedMap<Long, Map<Integer, Cell>> rows = new TreeMap<>();

    final SortedMap<String, Long> tags = new TreeMap<>();
    final Map<ModelJob, Entered> entered = new HashMap<>();
    final ModelStates states = new ModelStates(this);

    /** Where each row was found when the version was made. */
    Map<Long, Long> addresses = Map.of();

    /** By key. A key that is deleted and inserted again has another. */
    Map<Long, Long> rowIds = Map.of();

    /** The version whose content this one builds on: the one before it, or the one that it restores. */
    long parent;

    /** What history calls the change that made it. */
    String operation = "";

    /** The version of the last restore or overwrite. */
    long epoch;

    int nextFieldId = 1;

    /** A column, with the name that it was made under. */
    record Col(int id, String name, String firstName) {}

    /** The columns to which a job has published. */
    record Entered(List<Integer> fieldIds, long epoch) {}

    ModelTable(long version) {
        this.version = version;
    }

    ModelTable next() {
        ModelTable next = new ModelTable(version + 1);
        next.copyContent(this);
        next.tags.putAll(tags);
        next.entered.putAll(entered);
        next.epoch = epoch;
        next.nextFieldId = nextFieldId;
        return next;
    }

    void copyContent(ModelTable source) {
        columns.clear();
        columns.addAll(source.columns);
        rows.clear();
        rows.putAll(source.rows);
        addresses = source.addresses;
        rowIds = source.rowIds;
        parent = source.version;
        states.copy(source.states);
    }

    int addColumn(String name) {
        check(column(name) == null, () -> "A second column is named " + name);
        columns.add(new Col(nextFieldId, name, name));
        return nextFieldId++;
    }

    Col column(String name) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElse(null);
    }

    boolean has(int fieldId) {
        return column(fieldId) != null;
    }

    Col column(int fieldId) {
        return columns.stream()
                .filter(column -> column.id() == fieldId)
                .findFirst()
                .orElse(null);
    }

    /** Whether it has the very row that another version has under a key. */
    boolean hasRow(ModelTable other, long key) {
        return rows.containsKey(key)
                && other.rows.containsKey(key)
                && Objects.equals(rowIds.get(key), other.rowIds.get(key));
    }

    /** All columns but the key. */
    List<Col> values() {
        return columns.subList(1, columns.size());
    }

    static List<String> names(List<Col> columns) {
        return columns.stream().map(Col::name).toList();
    }

    Cell cell(long key, int fieldId) {
        return rows.get(key).getOrDefault(fieldId, Cell.UNWRITTEN);
    }

    Long value(long key, int fieldId) {
        return fieldId == KEY_FIELD ? Long.valueOf(key) : cell(key, fieldId).value();
    }

    void write(long key, int fieldId, Cell.Cause cause, long serial, ModelJob job) {
        Map<Integer, Cell> cells = new HashMap<>(rows.get(key));
        cells.put(fieldId, cell(key, fieldId).then(cause, serial, version, job));
        rows.put(key, cells);
    }
}
