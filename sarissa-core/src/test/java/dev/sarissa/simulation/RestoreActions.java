package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.computed.CellStates;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.simulation.Cell.Cause;
import dev.sarissa.simulation.ModelStates.Definition;
import dev.sarissa.simulation.ModelTable.Col;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Restores of columns, and what they must do to values, definitions and states. */
final class RestoreActions {
    private static final int PLANS_MAX = 20;

    private final Actor actor;
    private final Oracle oracle;
    private final Journal journal;
    private final Intent intent = new Intent("restore columns", this::apply);
    private final ModelTable then;
    private final List<String> names = new ArrayList<>();

    /** The field id that each restored column has, by the one that it had. */
    private final Map<Integer, Integer> ids = new LinkedHashMap<>();

    RestoreActions(Actor actor) {
        this.actor = actor;
        oracle = actor.oracle;
        journal = actor.journal;
        then = oracle.at(new TableActions(actor).someVersion());
    }

    void restore() {
        ModelTable latest = oracle.latest();
        Dice dice = actor.dice;
        List<Col> touched = then.values().stream()
                .filter(column -> isTouched(column, latest))
                .toList();
        Set<Col> columns = new LinkedHashSet<>(dice.some(touched, dice.between(0, 2)));
        columns.addAll(dice.some(then.values(), dice.between(columns.isEmpty() ? 1 : 0, 1)));
        if (dice.chance(0.3)) {
            List.copyOf(columns).stream()
                    .flatMap(column -> Stream.ofNullable(then.states.definitions.get(column.id())))
                    .flatMap(definition -> Stream.concat(
                            definition.inputs().stream(),
                            Stream.of(definition.filter().fieldId())))
                    .filter(id -> id != ModelTable.KEY_FIELD && then.has(id))
                    .forEach(id -> columns.add(then.column(id)));
        }
        columns.stream()
                .map(column -> latest.has(column.id()) && dice.chance(0.8) ? latest.column(column.id()) : column)
                .map(Col::name)
                .distinct()
                .forEach(names::add);
        if (names.isEmpty()) {
            return;
        }
        actor.tell("restore " + names + " of v" + then.version);
        actor.allow(
                InvalidInputException.class, () -> oracle.since(latest.version).anyMatch(this::isImpossible));
        actor.allow(ConflictException.class, () -> oracle.latest().version >= latest.version + PLANS_MAX);
        actor.commit(intent, table -> table.restore(then.version, names));
    }

    private boolean isTouched(Col column, ModelTable now) {
        return !now.has(column.id())
                || !Objects.equals(then.states.definitions.get(column.id()), now.states.definitions.get(column.id()))
                || inherited(now).stream().anyMatch(key -> isWrittenSince(now, key, column.id()));
    }

    private boolean isWrittenSince(ModelTable now, long key, int fieldId) {
        return now.cell(key, fieldId).lastWriteBesides(null)
                != then.cell(key, fieldId).lastWriteBesides(null);
    }

    private List<Long> inherited(ModelTable now) {
        return now.rows.keySet().stream().filter(key -> then.hasRow(now, key)).toList();
    }

    /** The earlier column that a name means: the one that has it now, or else the one that had it then. */
    private Col meant(String name, ModelTable now) {
        return now.column(name) == null
                ? then.column(name)
                : then.column(now.column(name).id());
    }

    /** Whether a name means no earlier column, or the definitions would form a cycle. */
    private boolean isImpossible(ModelTable now) {
        if (names.stream().anyMatch(name -> meant(name, now) == null)) {
            return true;
        }
        Map<Integer, Definition> definitions = new HashMap<>(now.states.definitions);
        for (String name : names) {
            definitions.compute(meant(name, now).id(), (id, was) -> then.states.definitions.get(id));
        }
        while (definitions
                .values()
                .removeIf(definition -> Collections.disjoint(definition.inputs(), definitions.keySet()))) {
            // What is left at the end reads a cycle.
        }
        return !definitions.isEmpty();
    }

    private long apply(ModelTable next, Sighting seen) {
        ModelTable before = oracle.at(next.version - 1);
        boolean landed = intent.version != 0;
        if (landed) {
            new TableActions(actor).checkRetained(next, then.version);
        }
        check(names.stream().allMatch(name -> meant(name, before) != null), () -> "Unknown columns were restored");
        ids.clear();
        for (String name : names) {
            Col column = meant(name, before);
            ids.computeIfAbsent(column.id(), id -> next.has(id) ? id : bringBack(next, column));
        }
        next.states.followed = true;
        RootContent stored = landed ? oracle.content(next.version) : null;
        Set<Long> written = new HashSet<>();
        ids.forEach((id, target) -> restoreValues(next, id, target, stored, written));
        ids.forEach((id, target) -> restoreStates(next, id, target, stored));
        check(landed || sameStates(before, next), () -> "A restore that made no version had states to change");
        journal.count("restores: rows given back their cells", written.size());
        return written.size();
    }

    private int bringBack(ModelTable next, Col column) {
        int id = next.addColumn(column.name());
        next.columns.set(next.columns.size() - 1, new Col(id, column.name(), column.firstName()));
        actor.simulation.returnedFieldIds.add(id);
        journal.count("restores: dropped columns brought back");
        return id;
    }

    /**
     * A cell that has its earlier value already may be written or not, and that matters to open jobs. So this asks the
     * metadata, and judges the answer.
     */
    private void restoreValues(ModelTable next, int id, int target, RootContent stored, Set<Long> written) {
        for (long key : inherited(next)) {
            Cell earlier = then.cell(key, id);
            Cell now = next.cell(key, target);
            boolean changes = !Objects.equals(earlier.value(), now.value());
            if (stored == null || !oracle.wrote(stored, target, next.addresses.get(key))) {
                check(
                        !changes && (earlier.serial() == 0) == (now.serial() == 0),
                        () -> "A restore left row %d at %s, not %s".formatted(key, now, earlier));
                continue;
            }
            check(
                    id != target
                            || then.epoch != next.epoch
                            || then.version < oracle.floor()
                            || isWrittenSince(next, key, id),
                    () -> "A restore wrote row " + key + ", which nobody had written");
            next.write(key, target, Cause.UPDATE, earlier.serial(), null);
            written.add(key);
            journal.count("restores: cells made unwritten again", earlier.serial() == 0 && now.serial() != 0 ? 1 : 0);
            for (int reader : changes ? next.states.readers(target) : List.<Integer>of()) {
                next.states.mark(key, reader, next.states.mark(key, reader).afterInputChange());
            }
        }
    }

    private int renumbered(int fieldId) {
        return ids.getOrDefault(fieldId, fieldId);
    }

    private void restoreStates(ModelTable next, int id, int target, RootContent stored) {
        ModelStates states = next.states;
        Definition earlier = then.states.definitions.get(id);
        Definition was = states.definitions.remove(target);
        if (earlier == null) {
            return;
        }
        Definition now = new Definition(
                earlier.description(),
                earlier.version(),
                earlier.inputs().stream().map(this::renumbered).toList(),
                new ModelStates.NullTest(
                        renumbered(earlier.filter().fieldId()), earlier.filter().wantsNull()));
        states.definitions.put(target, now);
        Long generation = states.generations.put(target, then.states.generations.get(id));
        boolean meansTheSame = was != null
                && then.states.generations.get(id).equals(generation)
                && was.inputs().equals(now.inputs());
        journal.count("restores: other definitions", now.equals(was) ? 0 : 1);
        for (long key : next.rows.keySet()) {
            Mark mark = states.mark(key, target);
            if (then.hasRow(next, key)) {
                boolean inputChanged = earlier.inputs().stream()
                        .filter(input -> next.has(renumbered(input)))
                        .anyMatch(input -> !then.has(input)
                                || !Objects.equals(then.value(key, input), next.value(key, renumbered(input))));
                mark = inputChanged ? then.states.mark(key, id).afterInputChange() : then.states.mark(key, id);
            } else if (was == null) {
                mark = undefinedMark(next, key, target, stored);
            } else if (!meansTheSame) {
                mark = mark.afterNewFunction();
            } else if (!was.function().equals(now.function())) {
                mark = mark.vouchedFor();
            }
            states.mark(key, target, mark);
        }
    }

    /** The state of a later row's cell in a column that had no definition. Only a user's value may count as fresh. */
    private Mark undefinedMark(ModelTable next, long key, int fieldId, RootContent stored) {
        Cell cell = next.cell(key, fieldId);
        if (cell.serial() == 0 || stored == null) {
            return Mark.MISSING;
        }
        long address = next.addresses.get(key);
        CellStates recorded = oracle.recordedStates(stored, fieldId, address);
        if (!recorded.wanting().contains(Fragment.offsetOf(address))) {
            check(cell.cause() != Cause.PUBLISH, () -> "A restore made " + cell + " fresh in row " + key);
            return Mark.CORRECTED;
        }
        long stale = recorded.staleCount();
        recorded.computed(RoaringBitmap.bitmapOf(Fragment.offsetOf(address)));
        return cell.value() != null || recorded.staleCount() < stale ? Mark.STALE : Mark.MISSING;
    }

    private static boolean sameStates(ModelTable one, ModelTable other) {
        return one.states.definitions.equals(other.states.definitions)
                && one.states.definitions.keySet().stream()
                        .allMatch(id -> one.rows.keySet().stream()
                                .allMatch(key -> one.states.state(key, id) == other.states.state(key, id)));
    }
}
