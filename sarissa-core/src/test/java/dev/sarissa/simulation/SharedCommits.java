package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.BatchFunction;
import dev.sarissa.Commit;
import dev.sarissa.CommitUnknownException;
import dev.sarissa.CompactionOptions;
import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.SarissaException;
import dev.sarissa.Session;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.Version;
import dev.sarissa.WriteOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A history in which many writers queue for every version, so that one lands the changes of others while it stalls, dies or
 * loses its replies. The {@link Oracle} follows one change in a version. This follows any number, of fewer kinds: each lands at
 * most once, whole, in the version that its writer is told, and never after it was refused. A sound one is never refused.
 */
final class SharedCommits {
    private static final String ID = "id";

    private final Simulation simulation;
    private final Journal journal;
    private final Dice dice;
    private final Map<Long, Call> byRow = new HashMap<>();
    private final Map<String, Call> byJob = new LinkedHashMap<>();
    private final Set<Long> rows = new HashSet<>();
    private Table observed;
    private long version = 1;

    /** The last overwrite or cleanup, either of which may refuse what began before it. */
    private long upheaval;

    private boolean hasCleaned;

    private static final class Call {
        final String operation;
        final List<Long> ids;
        /** Rows that its job covers, if it is a publish. */
        Set<Long> covered = Set.of();

        long landedIn;
        boolean refused;

        /** Whether another has taken the name of the column that it publishes, if only for a while. */
        boolean contested;

        Call(String operation, List<Long> ids) {
            this.operation = operation;
            this.ids = ids;
        }
    }

    SharedCommits(Simulation simulation) {
        this.simulation = simulation;
        journal = simulation.journal;
        dice = simulation.dice;
    }

    void run(Session observer) {
        observed = observer.createTable(
                Simulation.LOCATION,
                new Schema(List.of(LongRows.field(ID))),
                TableOptions.defaults().withMaxNodeBytes(256).withMaxChildrenPerNode(4));
        simulation.scheduler.run(Collections.nCopies(simulation.profile.actors(), () -> journal.guard(this::act)));
        journal.guard(() -> check(
                observed.verify().isSound(),
                () -> "Verify found " + observed.verify().problems()));
    }

    private void act() {
        try (Writer writer = new Writer()) {
            for (int step = 0;
                    step < simulation.profile.steps() && journal.failure().isEmpty();
                    step++) {
                writer.step();
            }
        }
    }

    /** Is told the moment that a root is stored. */
    void rootStored(long number) {
        if (number <= version) {
            return;
        }
        version = number;
        List<Version.Change> changes =
                observed.history().findFirst().orElseThrow().changes();
        List<String> operations =
                changes.stream().map(Version.Change::operation).toList();
        journal.tell("    v" + number + " = " + changes);
        journal.count("shared: changes beside another writer's", changes.size() - 1);
        journal.count("shared: offers withdrawn", Collections.frequency(operations, "withdraw"));
        hasCleaned |= operations.contains("cleanup");
        upheaval = operations.contains("overwrite") || operations.contains("cleanup") ? number : upheaval;
        if (operations.contains("overwrite")) {
            rows.clear();
        }

        List<Long> ids = column(ID);
        Set<Call> arrived = new HashSet<>();
        ids.stream().filter(id -> !rows.contains(id)).forEach(id -> arrived.add(byRow.get(id)));
        for (Call call : arrived) {
            land(call);
            rows.addAll(call.ids);
        }
        check(ids.size() == rows.size() && rows.containsAll(ids), () -> "The rows are " + ids + ", not " + rows);
        check(
                arrived.size()
                        == Collections.frequency(operations, "append") + Collections.frequency(operations, "overwrite"),
                () -> changes + " brought the rows of " + arrived.size() + " calls");

        for (Version.Change change : changes) {
            if (change.operation().equals("publish")) {
                Call call = byJob.get(change.detail());
                land(call);
                List<Long> expected = ids.stream()
                        .map(id -> call.ids.contains(id) ? id : null)
                        .toList();
                check(column(change.detail()).equals(expected), () -> change + " has not published " + expected);
                boolean hasWork = call.covered.stream().anyMatch(id -> rows.contains(id) && !call.ids.contains(id));
                check(
                        !hasWork || observed.openJob(change.detail()).isOpen(),
                        () -> change + " has finished its job early");
            }
        }
    }

    private List<Long> column(String name) {
        return LongRows.drain(observed.version(version).scan().select(name).read()).stream()
                .map(row -> row[0])
                .toList();
    }

    private void land(Call call) {
        check(call.landedIn == 0, () -> "The " + call.operation + " of " + call.ids + " has landed twice");
        check(!call.refused, () -> "The refused " + call.operation + " of " + call.ids + " has landed");
        call.landedIn = version;
    }

    private final class Writer implements AutoCloseable {
        private final int skew = simulation.profile.skewMillis();
        private Machine machine;
        private Table table;
        private long began;
        private long faults;

        Writer() {
            start();
        }

        private void start() {
            machine = new Machine(simulation, dice.between(-skew, skew), true);
            table = machine.session().open(Simulation.LOCATION);
            faults = -1;
            machine.beginTrouble();
        }

        private void restartIfCrashed() {
            if (machine.hasCrashed()) {
                close();
                start();
            }
        }

        void step() {
            began = version;
            faults = machine.faults;
            int draw = dice.between(0, 39);
            try {
                if (draw < 19) {
                    append(draw == 0);
                } else if (draw < 31) {
                    publish();
                } else if (draw < 37) {
                    contest();
                } else if (draw < 39) {
                    table.compaction(CompactionOptions.defaults().withThreads(1))
                            .run();
                } else {
                    table.cleanup(Duration.ofMillis(dice.magnitude(4000)));
                }
            } catch (SarissaException e) {
                explain(e, false);
            }
            restartIfCrashed();
        }

        private void explain(SarissaException error, boolean isBad) {
            journal.tell("  " + error);
            boolean injected = machine.faults > faults
                    && (error instanceof StorageException || error instanceof CommitUnknownException);
            // A cleanup by a clock that is ahead refuses files for a while.
            boolean overtaken = (upheaval > began || (hasCleaned && error instanceof ConflictException))
                    && !(error instanceof CommitUnknownException);
            check(
                    injected || overtaken || (isBad && error instanceof ConflictException),
                    () -> "Nothing explains " + error);
        }

        private void append(boolean overwrite) {
            Call call = new Call(
                    overwrite ? "overwrite" : "append",
                    Stream.generate(simulation::serial)
                            .limit(dice.between(1, 3))
                            .toList());
            call.ids.forEach(id -> byRow.put(id, call));
            boolean blind = !overwrite && dice.chance(0.3);
            WriteOptions options = WriteOptions.defaults().withRowsPerFragment(2);
            commit(call, handle -> {
                List<Long[]> values =
                        call.ids.stream().map(id -> new Long[] {id}).toList();
                try (LongRows.Source reader = LongRows.reader(machine.session().allocator(), List.of(ID), values)) {
                    return blind
                            ? handle.tryAppend(reader, options)
                            : Optional.of(
                                    overwrite ? handle.overwrite(reader, options) : handle.append(reader, options));
                }
            });
        }

        /** Each job has a new column of its own name, which it fills with the ids. */
        private void publish() {
            String name = "c" + simulation.serial();
            Set<Long> covered = Set.copyOf(rows);
            Job job = table.job(name).reads(ID).writes(LongRows.field(name)).begin();
            Call call = new Call("publish", new ArrayList<>());
            call.covered = covered;
            byJob.put(name, call);
            BatchFunction copy = batch -> {
                LongRows.of(batch).forEach(row -> call.ids.add(row[0]));
                return LongRows.batch(machine.session().allocator(), List.of(name), LongRows.of(batch));
            };
            job.stage(job.pending()
                    .limit(3)
                    .map(task -> task.run(machine.session(), copy))
                    .toList());
            commit(call, handle -> Optional.of(handle.publish(handle.openJob(name))));
        }

        /** Makes a publish fail for a while, after which a stalled holder of its ticket could land it. */
        private void contest() {
            List<String> open = byJob.keySet().stream()
                    .filter(name ->
                            byJob.get(name).landedIn == 0 && !byJob.get(name).refused && !byJob.get(name).contested)
                    .toList();
            if (!open.isEmpty()) {
                String name = open.get(open.size() - 1);
                byJob.get(name).contested = true;
                try {
                    table.addColumn(LongRows.field(name));
                } catch (ConflictException | InvalidInputException published) {
                    return;
                }
                machine.pause();
                table.dropColumn(name);
            }
        }

        /** A call that gives nothing was refused. One whose outcome is unknown is mostly repeated under its key. */
        private void commit(Call call, Function<Table, Optional<Commit>> work) {
            journal.tell(call.operation + " " + call.ids);
            String key = dice.chance(0.3) ? "key-" + simulation.serial() : null;
            boolean inDoubt = false;
            do {
                boolean hadLanded = call.landedIn != 0;
                try {
                    Optional<Commit> commit = work.apply(key == null ? table : table.withKey(key));
                    if (commit.isPresent()) {
                        acknowledged(call, commit.get(), inDoubt, hadLanded);
                        return;
                    }
                } catch (CommitUnknownException e) {
                    explain(e, false);
                    key = e.key();
                    inDoubt = true;
                    restartIfCrashed();
                    continue;
                } catch (SarissaException e) {
                    explain(e, call.contested);
                }
                if (!inDoubt) {
                    check(
                            call.landedIn == 0,
                            () -> "The " + call.operation + " of " + call.ids + " landed, yet failed");
                    call.refused = true;
                }
                return;
            } while (dice.chance(0.8));
        }

        private void acknowledged(Call call, Commit commit, boolean isRepeat, boolean hadLanded) {
            check(commit.version() == call.landedIn, () -> commit + " has landed in version " + call.landedIn);
            check(
                    call.operation.equals("publish") || commit.rows() == call.ids.size(),
                    () -> commit + " for " + call.ids);
            check(
                    commit.repeated() ? isRepeat : !hadLanded || hasCleaned,
                    () -> commit + " is wrong about being a repeat");
        }

        @Override
        public void close() {
            machine.session().close();
        }
    }
}
