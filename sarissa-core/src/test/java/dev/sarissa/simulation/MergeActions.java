package dev.sarissa.simulation;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.MergeOptions;
import dev.sarissa.MergeOptions.WhenMatched;
import dev.sarissa.MergeOptions.WhenNotMatched;
import dev.sarissa.MergeReport;
import dev.sarissa.Scan;
import dev.sarissa.WriteOptions;
import dev.sarissa.simulation.ModelTable.Col;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Upserts, deletes by key, and merges that attach a column. */
final class MergeActions {
    private static final int CONTESTED_KEYS = 4;

    private final Actor actor;
    private final Simulation simulation;
    private final Dice dice;
    private final ModelTable latest;

    MergeActions(Actor actor) {
        this.actor = actor;
        simulation = actor.simulation;
        dice = actor.dice;
        latest = actor.oracle.latest();
    }

    void merge() {
        WhenMatched whenMatched = dice.chance(0.7) ? WhenMatched.UPDATE : dice.pick(List.of(WhenMatched.values()));
        boolean attaches = whenMatched == WhenMatched.UPDATE && dice.chance(0.2);
        boolean inserts = whenMatched == WhenMatched.IGNORE || dice.chance(simulation.reusesKeys ? 0.7 : 0.15);
        List<Col> columns = dice.some(latest.values(), dice.between(attaches ? 0 : 1, 3));
        List<String> names = new ArrayList<>(ModelTable.names(columns));
        if (attaches) {
            names.add(simulation.newColumnName());
        }
        List<String> on = inserts ? List.of(ModelTable.KEY) : keyColumns(columns);
        Map<Long, long[]> given = new LinkedHashMap<>();
        double sameShare = dice.pick(List.of(0.0, 0.5, 0.5, 1.0));
        for (long key : keys(inserts)) {
            given.put(
                    key,
                    names.stream()
                            .mapToLong(name -> serial(key, name, on.contains(name), sameShare))
                            .toArray());
        }
        MergeOptions options = MergeOptions.on(on)
                .withWhenMatched(whenMatched)
                .withWhenNotMatched(inserts ? WhenNotMatched.INSERT : WhenNotMatched.IGNORE)
                .withAddColumns(attaches)
                .withWriteOptions(WriteOptions.defaults().withRowsPerFragment(dice.between(1, 4)));
        boolean spills = dice.chance(0.15);
        actor.journal.count("merges: with little memory", spills ? 1 : 0);
        commit(spills ? options.withMemoryBytes(dice.magnitude(2000)) : options, names, given);
    }

    private List<String> keyColumns(List<Col> given) {
        if (!given.isEmpty() && Shape.of(given.get(0).name()).isOrdered() && dice.chance(0.2)) {
            return List.of(ModelTable.KEY, given.get(0).name());
        }
        return List.of(dice.chance(0.2) ? Scan.ROW_ID : ModelTable.KEY);
    }

    /** Keys of the table, of rows that it once had, and new ones, in any order. */
    private List<Long> keys(boolean inserts) {
        Set<Long> keys = new LinkedHashSet<>();
        if (dice.chance(0.5)) {
            keys.add(simulation.serial());
        }
        if (!inserts || simulation.reusesKeys) {
            double share = dice.pick(List.of(0.15, 0.4, 1.0));
            latest.rows.keySet().stream().filter(key -> dice.chance(share)).forEach(keys::add);
            keys.addAll(dice.some(
                    List.copyOf(actor.oracle
                            .at(dice.between(1, (int) latest.version))
                            .rows
                            .keySet()),
                    1));
        }
        if (simulation.reusesKeys) {
            List<Long> contested = simulation.contestedKeys;
            contested.removeIf(latest.rows::containsKey);
            while (contested.size() < CONTESTED_KEYS) {
                contested.add(simulation.serial());
            }
            keys.addAll(dice.some(contested, dice.between(0, CONTESTED_KEYS)));
        }
        return dice.some(List.copyOf(keys), keys.size());
    }

    /** The value that the cell has, or a new one, or a null. */
    private long serial(long key, String name, boolean isKey, double sameShare) {
        Col column = latest.column(name);
        Long value = column == null || !latest.rows.containsKey(key) ? null : latest.value(key, column.id());
        if (value != null && dice.chance(isKey ? 0.8 : sameShare)) {
            simulation.resentValues.add(value);
            return value;
        }
        boolean isNull = !isKey && dice.chance(value == null ? Math.max(0.15, sameShare) : 0.15);
        return simulation.serial() * (isNull ? -1 : 1);
    }

    private void commit(MergeOptions options, List<String> names, Map<Long, long[]> given) {
        boolean byRowId = options.keys().contains(Scan.ROW_ID);
        List<String> sent = new ArrayList<>(List.of(options.keys().get(0)));
        sent.addAll(names);
        List<Long[]> rows = new ArrayList<>();
        given.forEach((key, serials) -> rows.add(Stream.concat(
                        Stream.of(byRowId ? latest.rowIds.getOrDefault(key, Long.MAX_VALUE - key) : key),
                        Arrays.stream(serials).mapToObj(Cell::value))
                .toArray(Long[]::new)));
        actor.tell("merge %s on %s, %s or %s: %s"
                .formatted(
                        names,
                        options.keys(),
                        options.whenMatched(),
                        options.whenNotMatched(),
                        rows.size() > 20 ? rows.size() + " rows" : Arrays.deepToString(rows.toArray())));
        // It joins again by itself, so no race but one for its columns' names is a reason to fail.
        actor.allowNoExpiry();
        BooleanSupplier renamed = () -> actor.oracle
                .since(latest.version)
                .anyMatch(model ->
                        names.stream().anyMatch(name -> !Objects.equals(model.column(name), latest.column(name))));
        actor.allow(InvalidInputException.class, renamed);
        actor.allow(ConflictException.class, renamed);
        MergeRules rules = new MergeRules(actor, options, names, given);
        int batchRows = (int) dice.magnitude(2L * rows.size() + 1) + rows.size() / 20;
        actor.commit(rules.intent, table -> {
            try (LongRows.Source reader = LongRows.reader(actor.session().allocator(), sent, rows, batchRows)) {
                MergeReport report = table.merge(reader, options);
                rules.reported(report);
                return new Commit(report.version(), 0, report.staleCells(), report.repeated());
            }
        });
    }
}
