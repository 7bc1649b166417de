package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.ColumnInfo;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;

/**
 * All that a reader finds in a snapshot.
 *
 * @param rows by key: the columns in order, then the row id and the address
 */
record Sighting(List<String> names, List<Integer> fieldIds, Map<Long, Long[]> rows) {
    static Sighting of(Snapshot snapshot) {
        List<ColumnInfo> columns = snapshot.columns();
        List<String> names =
                columns.stream().map(column -> column.field().getName()).toList();
        List<String> selected = new ArrayList<>(names);
        selected.addAll(List.of(Scan.ROW_ID, Scan.ROW_ADDRESS));
        Map<Long, Long[]> rows = new LinkedHashMap<>();
        for (Long[] row : LongRows.drain(snapshot.scan().select(selected).read())) {
            check(
                    row[row.length - 1] != null,
                    () -> "A row has no address in " + snapshot + ": " + Arrays.toString(row));
            check(rows.put(row[0], row) == null, () -> "Row " + row[0] + " is twice in " + snapshot);
        }
        check(snapshot.rowCount() == rows.size(), () -> "The row count is wrong in " + snapshot);
        return new Sighting(names, columns.stream().map(ColumnInfo::fieldId).toList(), rows);
    }

    Long value(long key, int fieldId) {
        int position = fieldIds.indexOf(fieldId);
        check(position >= 0 && rows.containsKey(key), () -> "Row " + key + " or field " + fieldId + " is missing");
        return rows.get(key)[position];
    }

    long rowId(long key) {
        return rows.get(key)[names.size()];
    }

    Map<Long, Long> addresses() {
        Map<Long, Long> addresses = new LinkedHashMap<>();
        rows.forEach((key, row) -> addresses.put(key, row[names.size() + 1]));
        return addresses;
    }

    /** The first way in which the model differs, if any. */
    Optional<String> difference(ModelTable model) {
        if (!names.equals(ModelTable.names(model.columns))
                || !fieldIds.equals(
                        model.columns.stream().map(ModelTable.Col::id).toList())) {
            return Optional.of("the columns are %s %s, not %s".formatted(names, fieldIds, model.columns));
        }
        if (!rows.keySet().equals(model.rows.keySet())) {
            return Optional.of("the rows are %s, not %s".formatted(new TreeSet<>(rows.keySet()), model.rows.keySet()));
        }
        for (Long[] row : rows.values()) {
            for (int i = 1; i < names.size(); i++) {
                Cell cell = model.cell(row[0], fieldIds.get(i));
                if (!Objects.equals(row[i], cell.value())) {
                    return Optional.of("row %d has %s = %d, not %s".formatted(row[0], names.get(i), row[i], cell));
                }
            }
        }
        return Optional.empty();
    }
}
