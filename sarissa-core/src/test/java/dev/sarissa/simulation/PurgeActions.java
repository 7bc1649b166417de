package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.ConflictException;
import dev.sarissa.Holder;
import dev.sarissa.PurgeOptions;
import dev.sarissa.PurgeReport;
import dev.sarissa.Session;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.testing.StoredBytes;
import dev.sarissa.work.WorkerPool;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Purges, and the search of the store for what they claim to have erased. It knows values by their {@link Shape#MARK}. */
final class PurgeActions {
    /** Up to this, values are those of a {@link ModelFunction}, which any cell may have. */
    private static final long SHARED_VALUES_MAX = 3;

    private static final long NUMBERS = 1_000_000_000;
    private static final Pattern WRITTEN_OUT = Pattern.compile(Shape.MARK / NUMBERS + "(\\d{9})");

    private final Actor actor;
    private final Oracle oracle;
    private final Dice dice;
    private final MemoryStore store;
    private long ownCommits;

    /** Without a pool a purge starts threads, which the scheduler does not know. */
    private record InTurn(Session session) implements WorkerPool {
        @Override
        public int parallelism() {
            return 1;
        }

        @Override
        public List<Result> execute(List<Task> tasks) {
            return tasks.stream().map(task -> task.execute(session)).toList();
        }
    }

    PurgeActions(Actor actor) {
        this.actor = actor;
        oracle = actor.oracle;
        dice = actor.dice;
        store = actor.simulation.store;
    }

    void purge() {
        long ageMillis = dice.chance(0.7) ? 0 : dice.magnitude(2000);
        actor.allowNoExpiry();
        actor.allow(ConflictException.class, () -> oracle.latest().version > actor.startVersion() + ownCommits);
        if (dice.chance(0.2)) {
            foresee(ageMillis);
            return;
        }
        Set<String> before = objects().keySet();
        List<String> created = actor.simulation.createdPaths;
        int createdBefore = created.size();
        if (run(ageMillis).isComplete()) {
            // What others have stored since it began is theirs: a writer that has stalled may store any old value.
            Map<String, byte[]> objects = objects();
            objects.keySet()
                    .removeIf(path ->
                            !before.contains(path) && !actor.machine().touched.contains(path));
            created.subList(createdBefore, created.size()).forEach(objects::remove);
            checkErased(objects);
            actor.journal.count("purges: complete beside others");
        }
    }

    private void foresee(long ageMillis) {
        actor.tell("foresee a purge of what is older than " + ageMillis + " ms");
        actor.machine().intent = Intent.unseen("dry run");
        actor.table().purge(new PurgeOptions(Duration.ofMillis(ageMillis), true));
        check(actor.machine().touched.isEmpty(), () -> "A dry run changed " + actor.machine().touched);
        actor.journal.count("purges: dry runs");
    }

    private PurgeReport run(long ageMillis) {
        actor.tell("purge what is older than " + ageMillis + " ms");
        Machine machine = actor.machine();
        machine.intent = new Intent("compact or purge or cleanup", (next, seen) -> {
            if (next.operation.equals("cleanup")) {
                oracle.cleaned(next.version, machine.nowMillis() - ageMillis);
            }
            ownCommits++;
            return Intent.ANY_ROWS;
        });
        machine.intent.repeats = true;

        PurgeReport report =
                actor.table().purge(new PurgeOptions(Duration.ofMillis(ageMillis), false), new InTurn(actor.session()));
        actor.tell("  " + report);
        actor.journal.count("purges: files rewritten", report.filesRewritten());
        return report;
    }

    /** With nobody else at work and no job open: once the tags are gone, a purge leaves nothing erased anywhere. */
    void examine() {
        actor.allowNoExpiry();
        for (String tag : oracle.latest().tags.keySet()) {
            new TableActions(actor).deleteTag(tag);
        }
        actor.simulation.scheduler.advance(2L * actor.simulation.profile.skewMillis() + 1);
        PurgeReport report = run(0);
        check(
                report.heldBy().stream().allMatch(holder -> holder.kind() == Holder.Kind.STALE_CELLS),
                () -> "A purge at rest is held by " + report.heldBy());
        checkErased(objects());
    }

    private Map<String, byte[]> objects() {
        Map<String, byte[]> objects = new TreeMap<>();
        collect("", objects);
        return objects;
    }

    private void collect(String directory, Map<String, byte[]> into) {
        store.list(directory).forEach(name -> {
            String path = directory.isEmpty() ? name : directory + "/" + name;
            if (name.endsWith("/")) {
                collect(path.substring(0, path.length() - 1), into);
            } else {
                into.put(path, store.read(path).orElseThrow());
            }
        });
    }

    /** No object has a value that the table showed before the purge began, and has not shown since. */
    private void checkErased(Map<String, byte[]> objects) {
        Set<Long> erased = shown(oracle.since(1).filter(model -> model.version < actor.startVersion()));
        erased.removeAll(shown(oracle.since(actor.startVersion())));
        erased.removeAll(actor.simulation.resentValues);
        erased.removeIf(value -> value <= SHARED_VALUES_MAX);
        objects.forEach((path, content) -> {
            List<Long> found = marked(content).stream().filter(erased::contains).toList();
            check(found.isEmpty(), () -> "After a complete purge, " + path + " has the erased " + found);
        });
        actor.journal.count("purges: erased values searched for", erased.size());
    }

    private static Set<Long> shown(Stream<ModelTable> versions) {
        return versions.flatMap(model -> model.values().stream()
                        .filter(column -> Shape.of(column.name()) == Shape.MARKED)
                        .flatMap(column -> model.rows.keySet().stream().map(key -> model.value(key, column.id()))))
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** The marked numbers in an object: as data, as bounds, or in the text of a predicate. */
    private static Set<Long> marked(byte[] object) {
        String content = StoredBytes.content(object);
        Set<Long> found = new TreeSet<>();
        WRITTEN_OUT.matcher(content).results().forEach(match -> found.add(Long.parseLong(match.group(1))));
        long window = 0;
        for (int i = 0; i < content.length(); i++) {
            window = window << Byte.SIZE | content.charAt(i);
            for (long value : new long[] {window, Long.reverseBytes(window)}) {
                if (value >= Shape.MARK && value < Shape.MARK + NUMBERS) {
                    found.add(value - Shape.MARK);
                }
            }
        }
        return found;
    }
}
