package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.Commit;
import dev.sarissa.CommitUnknownException;
import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.NotFoundException;
import dev.sarissa.SarissaException;
import dev.sarissa.Session;
import dev.sarissa.Snapshot;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** A user of the table. It takes steps, starts again after a crash, and accepts only errors that have a reason. */
final class Actor implements AutoCloseable {
    private static final int TRIES_MAX = 4;

    final Simulation simulation;
    final Oracle oracle;
    final Dice dice;
    final Journal journal;

    /** Its handles on jobs, which it keeps after they have ended. */
    final Map<ModelJob, Job> handles = new LinkedHashMap<>();

    private final String name;
    private final boolean troubled;
    private final List<Predicate<SarissaException>> excuses = new ArrayList<>();
    private Machine machine;
    private Table table;
    private long startVersion;
    private long startMillis;
    private long faultsBefore;

    /** An actor that is not troubled meets no fault, and runs on the caller's thread. */
    Actor(Simulation simulation, String name, boolean troubled) {
        this.simulation = simulation;
        this.name = name;
        this.troubled = troubled;
        oracle = simulation.oracle;
        dice = simulation.dice;
        journal = simulation.journal;
        int skew = troubled ? simulation.profile.skewMillis() : 0;
        start(dice.between(-skew, skew));
    }

    private void start(long skewMillis) {
        machine = new Machine(simulation, skewMillis, !troubled || dice.chance(0.8));
        table = machine.session().open(Simulation.LOCATION);
        handles.clear();
        faultsBefore = 0;
        if (troubled) {
            machine.beginTrouble();
        }
    }

    private void restartIfCrashed() {
        if (machine.hasCrashed()) {
            machine.session().close();
            start(machine.nowMillis() - simulation.scheduler.nowMillis());
        }
    }

    Table table() {
        return table;
    }

    Session session() {
        return machine.session();
    }

    Machine machine() {
        return machine;
    }

    /** The latest version when the step began. */
    long startVersion() {
        return startVersion;
    }

    void tell(String event) {
        journal.tell(name + ": " + event);
    }

    void maybePause() {
        if (dice.chance(0.5)) {
            machine.pause();
        }
    }

    void step(Consumer<Actor> body) {
        excuses.clear();
        startVersion = oracle.latest().version;
        startMillis = machine.nowMillis();
        faultsBefore = machine.faults;
        machine.touched.clear();
        needs(startVersion);
        try {
            body.accept(this);
        } catch (SarissaException e) {
            explain(e);
        }
        restartIfCrashed();
    }

    /** Allows the step to fail with exactly this type of error, if the reason holds by then. */
    void allow(Class<? extends SarissaException> type, BooleanSupplier reason) {
        excuses.add(error -> error.getClass() == type && reason.getAsBoolean());
    }

    /** The step copes by itself with a cleanup that expires what it reads. */
    void allowNoExpiry() {
        excuses.clear();
    }

    /** The step reads a version, whose files are gone if cleanup expires it meanwhile. */
    void needs(long version) {
        allow(CorruptTableException.class, () -> !oracle.keptSince(version, startVersion));
    }

    /** Opens a version, which may have expired. */
    Snapshot open(Table from, long version) {
        needs(version);
        allow(NotFoundException.class, () -> !oracle.keptSince(version, startVersion));
        return from.version(version);
    }

    /** A change that read a version is refused after a restore, an overwrite, or a cleanup that has passed it. */
    void allowOvertaking(long version) {
        allow(
                ConflictException.class,
                () -> oracle.latest().epoch > version
                        || oracle.floor() > version
                        || oracle.cutoffMillis() > startMillis);
    }

    boolean schemaChanged() {
        return oracle.since(startVersion).anyMatch(model -> !model.columns.equals(oracle.at(startVersion).columns));
    }

    private void explain(SarissaException error) {
        tell("  " + error.getClass().getSimpleName() + ": " + error.getMessage());
        boolean injected = machine.faults > faultsBefore
                && (error instanceof StorageException || error instanceof CommitUnknownException)
                && !(error instanceof CorruptTableException);
        if (!injected && excuses.stream().noneMatch(excuse -> excuse.test(error))) {
            throw new AssertionError("Nothing explains " + error, error);
        }
        journal.count("errors: " + error.getClass().getSimpleName());
    }

    /** Makes a change, with or without a key. One whose outcome is unknown is mostly repeated under its key. */
    void commit(Intent intent, Function<Table, Commit> call) {
        String key = dice.chance(0.3) ? "key-" + simulation.serial() : null;
        boolean inDoubt = false;
        intent.keyed = key != null;
        for (int tries = 1; tries <= TRIES_MAX; tries++) {
            machine.intent = intent;
            long began = oracle.latest().version;
            boolean isRepeat = tries > 1;
            try {
                Commit commit = call.apply(key == null ? table : table.withKey(key));
                tell("  " + commit);
                oracle.acknowledged(intent, commit);
                checkRepeat(intent, commit, isRepeat, began);
                journal.count("keys: changes repeated under their key", tries > 1 ? 1 : 0);
                if (key == null || intent.version == 0 || dice.chance(0.7)) {
                    return;
                }
                inDoubt = true;
            } catch (CommitUnknownException e) {
                explain(e);
                key = e.key();
                inDoubt = true;
            } catch (SarissaException e) {
                if (e instanceof InvalidInputException && e.getMessage().contains("a restore has undone")) {
                    tell("  " + e.getMessage());
                    check(
                            isRepeat && oracle.since(began).anyMatch(model -> oracle.isUndone(intent, model)),
                            () -> "No restore explains " + e);
                    journal.count("keys: repeats refused after a restore");
                    return;
                }
                explain(e);
                if (!inDoubt) {
                    check(intent.version == 0, () -> "The " + intent.operation + " landed, yet failed with " + e);
                    intent.refused = true;
                }
                if (!inDoubt || !(e instanceof StorageException)) {
                    return;
                }
            }
            if (dice.chance(0.1)) {
                return;
            }
            restartIfCrashed();
            maybePause();
        }
    }

    /** A repeat of a change that had landed says so, and succeeds only while the table has that change. */
    private void checkRepeat(Intent intent, Commit commit, boolean isRepeat, long began) {
        boolean hadLanded = intent.version != 0 && intent.version <= began;
        // Once its root is gone, a repeat that has sent one of the same number and time cannot tell the two apart.
        boolean mayPassForOwn = !commit.repeated() && intent.version < oracle.floor();
        check(
                commit.repeated() ? isRepeat : !hadLanded || mayPassForOwn,
                () -> commit + " is wrong about being a repeat");
        check(
                !hadLanded || mayPassForOwn || !oracle.since(began).allMatch(model -> oracle.isUndone(intent, model)),
                () -> "A restore has undone the " + intent.operation + ", and its repeat was acknowledged");
    }

    @Override
    public void close() {
        machine.session().close();
    }
}
