package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.Changes;
import dev.sarissa.NotFoundException;
import dev.sarissa.simulation.ModelTable.Col;
import dev.sarissa.types.Batches;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Reads the changes between two versions, and compares them with the difference of their models by row id. */
final class ChangesActions {
    private final Actor actor;
    private final Dice dice;

    private record Row(String change, List<Long> valuesAndId) {}

    ChangesActions(Actor actor) {
        this.actor = actor;
        dice = actor.dice;
    }

    void read() {
        TableActions versions = new TableActions(actor);
        long one = versions.someVersion();
        long other = dice.chance(0.4) ? actor.startVersion() : versions.someVersion();
        ModelTable earlier = actor.oracle.at(Math.min(one, other));
        ModelTable later = actor.oracle.at(Math.max(one, other));
        actor.allow(NotFoundException.class, () -> !actor.oracle.keptSince(other, actor.startVersion()));
        List<Col> selected = dice.chance(0.3) ? dice.some(later.columns, dice.between(0, 2)) : later.columns;
        List<Col> watched = dice.chance(0.3) ? dice.some(later.columns, dice.between(1, 2)) : later.columns;
        actor.tell("read the changes of %s from v%d to v%d"
                .formatted(ModelTable.names(watched), earlier.version, later.version));
        Changes changes = actor.table().changes(earlier.version, later.version);
        changes = selected.equals(later.columns) ? changes : changes.select(ModelTable.names(selected));
        changes = watched.equals(later.columns) ? changes : changes.changedIn(ModelTable.names(watched));
        actor.maybePause();
        Set<Row> found = new HashSet<>();
        if (dice.chance(0.3)) {
            changes.parts(dice.between(1, 3) * actor.simulation.profile.size().pace)
                    .toList()
                    .forEach(part -> drain(part.read(actor.session()), found));
        } else {
            drain(changes.read(), found);
        }
        Set<Row> expected = difference(earlier, later, selected, watched);
        check(
                found.equals(expected),
                () -> "The changes from v%d to v%d lack %s, and have %s"
                        .formatted(earlier.version, later.version, less(expected, found), less(found, expected)));
        checkSummary(changes.summary(), earlier, later);
        actor.journal.count("changes: rows", found.size());
        actor.journal.count("changes: across a restore or an overwrite", earlier.epoch == later.epoch ? 0 : 1);
        actor.journal.count("changes: from a tag below the floor", earlier.version < actor.oracle.floor() ? 1 : 0);
    }

    private static List<Row> less(Set<Row> rows, Set<Row> others) {
        return rows.stream().filter(row -> !others.contains(row)).toList();
    }

    private static void drain(ArrowReader reader, Set<Row> into) {
        Batches.drain(reader, batch -> {
            int last = batch.getFieldVectors().size() - 1;
            List<Long[]> rows =
                    LongRows.of(new VectorSchemaRoot(batch.getFieldVectors().subList(0, last)));
            for (int i = 0; i < rows.size(); i++) {
                Row row = new Row(batch.getVector(last).getObject(i).toString(), Arrays.asList(rows.get(i)));
                check(into.add(row), () -> "The changes have " + row + " twice");
            }
        });
    }

    private static Set<Row> difference(ModelTable earlier, ModelTable later, List<Col> selected, List<Col> watched) {
        Set<Row> rows = new HashSet<>();
        List<Col> before = selected.stream()
                .map(column -> counterpart(column, earlier, later))
                .toList();
        earlier.rows.keySet().stream()
                .filter(key -> !later.hasRow(earlier, key))
                .forEach(key -> rows.add(row("delete", earlier, key, before)));
        for (long key : later.rows.keySet()) {
            if (!earlier.hasRow(later, key)) {
                rows.add(row("insert", later, key, selected));
            } else if (watched.stream()
                    .anyMatch(column -> !Objects.equals(value(earlier, key, column), value(later, key, column)))) {
                rows.add(row("update", later, key, selected));
            }
        }
        return rows;
    }

    /** A deleted row shows the value of a column that has been replaced by one of the same name. */
    private static Col counterpart(Col column, ModelTable earlier, ModelTable later) {
        Col namesake = earlier.column(column.name());
        return earlier.has(column.id()) || namesake == null || later.has(namesake.id()) ? column : namesake;
    }

    private static Long value(ModelTable model, long key, Col column) {
        return model.has(column.id()) ? model.value(key, column.id()) : null;
    }

    private static Row row(String change, ModelTable model, long key, List<Col> columns) {
        return new Row(
                change,
                Stream.concat(
                                columns.stream().map(column -> value(model, key, column)),
                                Stream.of(model.rowIds.get(key)))
                        .toList());
    }

    private static void checkSummary(Changes.Summary summary, ModelTable earlier, ModelTable later) {
        Map<String, String> renamed = earlier.columns.stream()
                .filter(column -> later.has(column.id())
                        && !later.column(column.id()).name().equals(column.name()))
                .collect(Collectors.toMap(
                        Col::name, column -> later.column(column.id()).name()));
        Changes.Summary expected = new Changes.Summary(
                earlier.rows.size(),
                later.rows.size(),
                onlyIn(later, earlier),
                onlyIn(earlier, later),
                renamed,
                summary.columnsWritten());
        check(summary.equals(expected), () -> summary + " is not " + expected);
    }

    private static List<String> onlyIn(ModelTable model, ModelTable other) {
        return model.columns.stream()
                .filter(column -> !other.has(column.id()))
                .map(Col::name)
                .toList();
    }
}
