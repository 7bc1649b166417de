package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.MergeOptions;
import dev.sarissa.MergeOptions.WhenMatched;
import dev.sarissa.MergeOptions.WhenNotMatched;
import dev.sarissa.MergeReport;
import dev.sarissa.Scan;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.simulation.Cell.Cause;
import dev.sarissa.simulation.ModelTable.Col;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a merge must do. It has joined its rows with some version since it began. Nobody has since written a cell that it
 * compared in a row that it changes, or added a key that it inserts.
 */
final class MergeRules {
    final Intent intent = new Intent("merge", this::apply);

    private final Oracle oracle;
    private final Journal journal;
    private final MergeOptions options;
    private final ModelTable start;

    /** The given columns but the first, and by key the serials for them. */
    private final List<String> names;

    private final Map<Long, long[]> given;

    /** The counts of each join that explains what the merge did. */
    private final Set<List<Long>> counts = new HashSet<>();

    MergeRules(Actor actor, MergeOptions options, List<String> names, Map<Long, long[]> given) {
        oracle = actor.oracle;
        journal = actor.journal;
        start = oracle.latest();
        this.options = options;
        this.names = names;
        this.given = given;
    }

    void reported(MergeReport report) {
        if (intent.version == 0) {
            oracle.since(start.version)
                    .map(Join::new)
                    .filter(Join::isPossible)
                    .forEach(join -> counts.add(join.counts()));
        }
        List<Long> found =
                List.of(report.updated(), report.inserted(), report.deleted(), report.unchanged(), report.unmatched());
        check(counts.contains(found), () -> report + " has none of the counts " + counts);
    }

    private long apply(ModelTable next, Sighting seen) {
        ModelTable before = oracle.at(next.version - 1);
        List<Join> joins = oracle.since(Math.max(start.version, next.epoch))
                .filter(read -> read.version < next.version)
                .map(Join::new)
                .filter(join -> join.isPossible() && join.holdsIn(before))
                .filter(join -> {
                    ModelTable tried = before.next();
                    join.applyTo(tried);
                    return seen.difference(tried).isEmpty();
                })
                .toList();
        check(!joins.isEmpty(), () -> "No join explains the merge in version " + next.version);
        Join join = joins.get(joins.size() - 1);
        join.applyTo(next);
        if (intent.version != 0) {
            joins.forEach(one -> counts.add(one.counts()));
            check(
                    intent.keyed || joins.stream().anyMatch(one -> !one.isEmpty()),
                    () -> "A merge that changes nothing made a version");
            checkWrites(next, seen);
            journal.count("merges: rows updated", join.differing.size());
            journal.count("merges: rows inserted", join.inserted.size());
            journal.count("merges: rows deleted", join.deleted.size());
            journal.count("merges: columns attached", join.added.size());
            journal.count(
                    "merges: keys matched that a rival inserted meanwhile",
                    join.matched.stream()
                            .filter(key -> !start.rows.containsKey(key))
                            .count());
        }
        return Intent.ANY_ROWS;
    }

    private void checkWrites(ModelTable next, Sighting seen) {
        RootContent stored = oracle.content(next.version);
        seen.addresses().forEach((key, address) -> {
            for (Col column : next.values()) {
                Cell cell = next.cell(key, column.id());
                check(
                        oracle.wrote(stored, column.id(), address)
                                == (cell.cause() == Cause.UPDATE && cell.version() == next.version),
                        () -> "A merge wrote the unchanged " + column.name() + " of row " + key);
            }
        });
    }

    /** The given rows, joined with one version. */
    private final class Join {
        private final ModelTable read;
        private final List<String> used;
        private final List<String> added;
        private final List<Long> matched = new ArrayList<>();
        private final List<Long> inserted = new ArrayList<>();
        private final List<Long> deleted = new ArrayList<>();
        private final Map<Long, List<String>> differing = new TreeMap<>();

        Join(ModelTable read) {
            this.read = read;
            boolean inserts = options.whenNotMatched() == WhenNotMatched.INSERT;
            used = names.stream()
                    .filter(name -> inserts
                            || options.whenMatched() == WhenMatched.UPDATE
                            || options.keys().contains(name))
                    .toList();
            added = used.stream().filter(name -> read.column(name) == null).toList();
            for (long key : given.keySet()) {
                if (matches(key)) {
                    match(key);
                } else if (inserts) {
                    inserted.add(key);
                }
            }
        }

        private boolean matches(long key) {
            return options.keys().contains(Scan.ROW_ID)
                    ? read.hasRow(start, key)
                    : read.rows.containsKey(key)
                            && options.keys().stream().skip(1).noneMatch(name -> differs(key, name));
        }

        private void match(long key) {
            matched.add(key);
            List<String> written = used.stream()
                    .filter(name -> differs(key, name) && !(serial(key, name) < 0 && isComputed(name)))
                    .toList();
            if (options.whenMatched() == WhenMatched.DELETE) {
                deleted.add(key);
            } else if (options.whenMatched() == WhenMatched.UPDATE && !written.isEmpty()) {
                differing.put(key, written);
            }
        }

        private long serial(long key, String name) {
            return given.get(key)[names.indexOf(name)];
        }

        private boolean differs(long key, String name) {
            Long stored = added.contains(name)
                    ? null
                    : read.value(key, read.column(name).id());
            return !Objects.equals(stored, Cell.value(serial(key, name)));
        }

        private boolean isComputed(String name) {
            return !added.contains(name)
                    && read.states.definitions.containsKey(read.column(name).id());
        }

        boolean isPossible() {
            return added.isEmpty() || (options.addColumns() && Collections.disjoint(added, options.keys()));
        }

        boolean isEmpty() {
            return added.isEmpty() && inserted.isEmpty() && deleted.isEmpty() && differing.isEmpty();
        }

        boolean holdsIn(ModelTable now) {
            List<Col> compared = used.stream()
                    .filter(name -> options.whenMatched() == WhenMatched.UPDATE
                            || options.keys().contains(name))
                    .map(read::column)
                    .filter(Objects::nonNull)
                    .toList();
            List<Long> changed =
                    Stream.concat(deleted.stream(), differing.keySet().stream()).toList();
            return !RowActions.clash(read, now, changed, compared)
                    && inserted.stream().noneMatch(now.rows::containsKey)
                    && added.stream().allMatch(name -> now.column(name) == null);
        }

        void applyTo(ModelTable next) {
            Map<String, Integer> ids = new HashMap<>();
            used.forEach(name -> ids.put(
                    name,
                    added.contains(name)
                            ? next.addColumn(name)
                            : read.column(name).id()));
            deleted.stream().filter(key -> next.hasRow(read, key)).forEach(next.rows::remove);
            differing.forEach((key, written) -> {
                if (next.hasRow(read, key)) {
                    written.forEach(name -> next.write(key, ids.get(name), Cause.UPDATE, serial(key, name), null));
                }
            });
            for (long key : inserted) {
                Map<Integer, Cell> cells = new HashMap<>();
                ids.forEach((name, id) ->
                        cells.put(id, new Cell(Cause.BIRTH, serial(key, name), next.version, null, null)));
                next.rows.put(key, cells);
                next.states.forget(key);
            }
        }

        List<Long> counts() {
            return Stream.of(
                            differing.size(),
                            inserted.size(),
                            deleted.size(),
                            matched.size() - deleted.size() - differing.size(),
                            given.size() - matched.size() - inserted.size())
                    .map(Integer::longValue)
                    .toList();
        }
    }
}
