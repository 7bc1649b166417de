package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.BatchFunction;
import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NewFragment;
import dev.sarissa.Scan;
import dev.sarissa.WriteOptions;
import dev.sarissa.simulation.Cell.Cause;
import dev.sarissa.simulation.ModelTable.Col;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Appends, deletes, updates and column replacements, each with what it must do to the model. */
final class RowActions {
    private final Actor actor;
    private final Oracle oracle;
    private final Dice dice;

    RowActions(Actor actor) {
        this.actor = actor;
        oracle = actor.oracle;
        dice = actor.dice;
    }

    private long serialOrNull() {
        return actor.simulation.serial() * (dice.chance(0.15) ? -1 : 1);
    }

    void append(boolean overwrite) {
        Profile.Size size = actor.simulation.profile.size();
        boolean bulk = size == Profile.Size.LARGE && actor.simulation.takeBulk();
        append(overwrite, bulk ? size.rows : dice.between(1, 5));
    }

    void append(boolean overwrite, int count) {
        List<String> names = new ArrayList<>(List.of(ModelTable.KEY));
        oracle.latest().values().stream()
                .filter(column -> dice.chance(0.6))
                .forEach(column -> names.add(column.name()));
        List<long[]> serials = new ArrayList<>();
        for (int row = 0; row < count; row++) {
            // The first row has no null, so a reader can tell which columns the change wrote.
            serials.add(IntStream.range(0, names.size())
                    .mapToLong(i -> i == 0 || serials.isEmpty() ? actor.simulation.serial() : serialOrNull())
                    .toArray());
        }
        List<Long[]> rows = serials.stream()
                .map(row -> Arrays.stream(row).mapToObj(Cell::value).toArray(Long[]::new))
                .toList();
        int most = actor.simulation.profile.size().rowsPerFragment;
        WriteOptions options = WriteOptions.defaults().withRowsPerFragment(dice.between((most + 1) / 2, most));
        boolean byFragments = dice.chance(0.3);
        String operation = overwrite ? "overwrite" : "append";
        actor.tell(operation + " " + count + " rows from " + rows.get(0)[0] + " with " + names);
        long start = actor.startVersion();
        actor.allowOvertaking(start);
        actor.allow(InvalidInputException.class, actor::schemaChanged);
        List<NewFragment> written = new ArrayList<>();
        actor.commit(
                new Intent(operation, (next, seen) -> added(next, seen, start, overwrite, names, serials)), table -> {
                    try (LongRows.Source reader =
                            LongRows.reader(actor.session().allocator(), names, rows)) {
                        if (!byFragments) {
                            return overwrite ? table.overwrite(reader, options) : table.append(reader, options);
                        }
                        if (written.isEmpty()) {
                            written.addAll(table.writer(options).write(actor.session(), reader));
                            actor.maybePause();
                        }
                        return overwrite ? table.overwrite(written) : table.append(written);
                    }
                });
    }

    /** The names mean what they meant in some version of this epoch that the writer can have read. */
    private long added(
            ModelTable next, Sighting seen, long start, boolean overwrite, List<String> names, List<long[]> serials) {
        List<ModelTable> readable = oracle.since(Math.max(start, next.epoch))
                .filter(model -> ModelTable.names(model.columns).containsAll(names))
                .toList();
        check(!readable.isEmpty(), () -> "Rows were added with unknown columns: " + names);
        if (overwrite) {
            next.rows.clear();
            next.epoch = next.version;
        }
        for (ModelTable read : readable) {
            for (long[] row : serials) {
                Map<Integer, Cell> cells = new HashMap<>();
                for (int i = 1; i < row.length; i++) {
                    cells.put(read.column(names.get(i)).id(), new Cell(Cause.BIRTH, row[i], next.version, null, null));
                }
                next.rows.put(row[0], cells);
            }
            if (seen.difference(next).isEmpty()) {
                break;
            }
        }
        return serials.size();
    }

    /** Rows of a version, as the model and the engine each find them. */
    private record Selection(List<Long> keys, List<Col> inputs, UnaryOperator<Scan> narrow) {}

    private Selection select(ModelTable read, double share) {
        List<Col> ordered = read.values().stream()
                .filter(column -> Shape.of(column.name()).isOrdered())
                .toList();
        if (!ordered.isEmpty() && dice.chance(0.3)) {
            Col column = dice.pick(ordered);
            List<Long> values = read.rows.keySet().stream()
                    .map(key -> read.value(key, column.id()))
                    .filter(Objects::nonNull)
                    .toList();
            long low = values.isEmpty() ? 0 : dice.pick(values);
            long high = low + dice.magnitude(4L * read.rows.size() + 1);
            List<Long> keys = read.rows.keySet().stream()
                    .filter(key -> read.value(key, column.id()) != null)
                    .filter(key -> read.value(key, column.id()) >= low && read.value(key, column.id()) < high)
                    .toList();
            Shape shape = Shape.of(column.name());
            String predicate =
                    "%1$s >= %2$s AND %1$s < %3$s".formatted(column.name(), shape.literal(low), shape.literal(high));
            return new Selection(keys, List.of(column), scan -> scan.where(predicate));
        }
        List<Long> keys =
                read.rows.keySet().stream().filter(key -> dice.chance(share)).toList();
        if (keys.isEmpty() || keys.size() > 20 || dice.chance(0.5)) {
            long[] addresses = keys.stream().mapToLong(read.addresses::get).toArray();
            return new Selection(keys, List.of(), scan -> scan.atAddresses(addresses));
        }
        String predicate = keys.stream().map(String::valueOf).collect(Collectors.joining(", ", "id IN (", ")"));
        return new Selection(keys, List.of(), scan -> scan.where(predicate));
    }

    /** Mostly the latest version, and sometimes one that others have passed already. */
    private ModelTable recentVersion() {
        return oracle.at(Math.max(1, actor.startVersion() - (dice.chance(0.2) ? dice.between(1, 3) : 0)));
    }

    void delete() {
        ModelTable read = recentVersion();
        Selection rows = select(read, 0.2);
        actor.tell("delete " + rows.keys() + " of v" + read.version + " by " + rows.inputs());
        allowConflict(read, rows.keys(), rows.inputs());
        Intent intent = new Intent("delete", (next, seen) -> {
            List<Long> live = survivors(read, next, rows.keys(), rows.inputs());
            live.forEach(next.rows::remove);
            return live.size();
        });
        actor.commit(
                intent,
                table -> table.delete(
                        rows.narrow().apply(actor.open(table, read.version).scan())));
    }

    void update() {
        ModelTable read = recentVersion();
        List<Col> outputs = dice.some(read.values(), dice.between(1, 2));
        if (outputs.isEmpty()) {
            return;
        }
        Selection rows = select(read, dice.pick(List.of(0.15, 0.4, 1.0)));
        List<Col> inputs = new ArrayList<>(List.of(read.columns.get(0)));
        inputs.addAll(dice.some(read.values(), dice.between(0, 1)));
        List<Col> used =
                Stream.of(rows.inputs(), inputs, outputs).flatMap(List::stream).toList();
        Map<Long, long[]> serials = new HashMap<>();
        rows.keys()
                .forEach(key -> serials.put(
                        key,
                        outputs.stream().mapToLong(column -> serialOrNull()).toArray()));
        actor.tell("update " + outputs + " in " + rows.keys() + " of v" + read.version);
        allowConflict(read, rows.keys(), used);
        Intent intent = new Intent("update", (next, seen) -> {
            List<Long> live = survivors(read, next, rows.keys(), used);
            for (long key : live) {
                for (int i = 0; i < outputs.size(); i++) {
                    next.write(key, outputs.get(i).id(), Cause.UPDATE, serials.get(key)[i], null);
                }
            }
            return live.size();
        });
        BatchFunction function = batch -> {
            List<Long[]> values = new ArrayList<>();
            for (Long[] row : LongRows.of(batch)) {
                Long expected = read.value(row[0], inputs.get(row.length - 1).id());
                check(Objects.equals(row[row.length - 1], expected), () -> "An update misread row " + row[0]);
                values.add(
                        Arrays.stream(serials.get(row[0])).mapToObj(Cell::value).toArray(Long[]::new));
            }
            return LongRows.batch(actor.session().allocator(), ModelTable.names(outputs), values);
        };
        actor.commit(intent, table -> {
            Scan scan = actor.open(table, read.version).scan().select(ModelTable.names(inputs));
            return table.update(rows.narrow().apply(scan), ModelTable.names(outputs), function);
        });
    }

    private void allowConflict(ModelTable read, List<Long> keys, List<Col> used) {
        actor.allowOvertaking(read.version);
        actor.allow(
                ConflictException.class,
                () -> oracle.since(read.version).anyMatch(now -> clash(read, now, keys, used)));
    }

    /** Whether a column that a change used is gone, or has been written since in one of its rows. */
    static boolean clash(ModelTable read, ModelTable now, List<Long> keys, List<Col> used) {
        return used.stream()
                .anyMatch(column -> !now.has(column.id())
                        || keys.stream()
                                .filter(key -> now.hasRow(read, key))
                                .anyMatch(key -> now.cell(key, column.id())
                                                .lastWriteBesides(null)
                                                .version()
                                        > read.version));
    }

    /** The rows that a change still finds when it lands, none of whose used cells may have been written. */
    private List<Long> survivors(ModelTable read, ModelTable next, List<Long> keys, List<Col> used) {
        check(next.epoch == read.epoch, () -> "A change from before a restore or overwrite has landed");
        check(!clash(read, next, keys, used), () -> "A change has landed over a write to cells that it used");
        List<Long> live = keys.stream().filter(key -> next.hasRow(read, key)).toList();
        actor.journal.count(
                "carried: deleted or updated rows, over a compaction",
                live.stream()
                        .filter(key -> !read.addresses.get(key).equals(next.addresses.get(key)))
                        .count());
        return live;
    }

    void replaceColumn() {
        ModelTable read = recentVersion();
        if (read.values().isEmpty() || read.rows.isEmpty()) {
            return;
        }
        Col column = dice.pick(read.values());
        SortedMap<Long, List<Long>> fragments = new TreeMap<>();
        read.addresses.forEach((key, address) -> fragments
                .computeIfAbsent(address >>> 32, id -> new ArrayList<>())
                .add(key));
        fragments.keySet().retainAll(dice.some(List.copyOf(fragments.keySet()), dice.between(1, 3)));
        Map<Long, Long> serials = new TreeMap<>();
        fragments.values().forEach(keys -> keys.forEach(key -> serials.put(key, serialOrNull())));
        actor.tell("replace " + column + " in " + serials.keySet() + " of v" + read.version);
        allowConflict(read, List.copyOf(serials.keySet()), List.of(column));
        Intent intent = new Intent("publish", (next, seen) -> {
            List<Long> written = survivors(read, next, List.copyOf(serials.keySet()), List.of()).stream()
                    .filter(key -> !next.cell(key, column.id()).had(Cause.UPDATE, read.version))
                    .toList();
            check(!clash(read, next, written, List.of(column)), () -> "A replacement has landed over a publish");
            written.forEach(key -> next.write(key, column.id(), Cause.PUBLISH, serials.get(key), null));
            return written.size();
        });
        actor.commit(intent, table -> {
            Map<Long, LongRows.Source> values = new TreeMap<>();
            fragments.forEach((id, keys) -> values.put(
                    id,
                    LongRows.reader(
                            actor.session().allocator(),
                            List.of(column.name()),
                            keys.stream()
                                    .map(key -> new Long[] {Cell.value(serials.get(key))})
                                    .toList())));
            try {
                return table.replaceColumn(actor.open(table, read.version), column.name(), new TreeMap<>(values));
            } finally {
                values.values().forEach(LongRows.Source::close);
            }
        });
    }
}
