package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.OnConflict;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.VerifyReport;
import dev.sarissa.internal.commit.MemoryCoordinator;
import dev.sarissa.internal.storage.MemoryStore;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;

/** One history: actors use one table at once, under faults, and then the table is put to rest and examined. */
final class Simulation {
    static final String LOCATION = "memory://table";

    private static final long PAST_EVERY_WINDOW_MILLIS = Duration.ofDays(8).toMillis();

    final Journal journal = new Journal();
    final Scheduler scheduler = new Scheduler();
    final MemoryStore store = new MemoryStore(LOCATION);
    final MemoryCoordinator coordinator = new MemoryCoordinator();

    /** The change to which each root or definition belongs. Under a coordinator, any process may store it. */
    final Map<ByteBuffer, Intent> sent = new HashMap<>();

    final Setting setting;
    final Dice dice;
    final Profile profile;

    /** Whether the data files are Lance's, and the columns of every {@link Shape}. */
    final boolean realFiles;

    /** Whether the data files lack block checksums, as those of the first release do. */
    final boolean uncheckedFiles;

    /** Whether its jobs leave definitions. In other histories they are one-offs, whose every result the model follows. */
    private final boolean hasComputedColumns;

    /** Whether a key may come back as another row. The model of one-off jobs knows a row by its key, so it rules that out. */
    final boolean reusesKeys;

    /** The keys that racing merges insert. */
    final List<Long> contestedKeys = new ArrayList<>();

    /** The values that a merge has sent again. A write under way may hold them, whatever the table has erased. */
    final Set<Long> resentValues = new HashSet<>();

    /** The new ids of the dropped columns that restores have brought back. */
    final Set<Integer> returnedFieldIds = new HashSet<>();

    /** The paths that conditional puts have created, in order. A stalled writer may create a root again. */
    final List<String> createdPaths = new ArrayList<>();

    Oracle oracle;

    /** Is set in the histories in which writers land one another's changes. Those have no oracle. */
    final SharedCommits shared;

    private final Set<ByteBuffer> definitions = new HashSet<>();
    private final Map<Long, Intent> aboveGap = new HashMap<>();
    private final long seed;
    private long serial;
    private boolean bulkTaken;

    /** How the table's commits are ordered. */
    enum Setting {
        NEAR_STORE,
        DISTANT_STORE,
        COORDINATOR
    }

    private Simulation(long seed, Setting setting) {
        this.seed = seed;
        this.setting = setting;
        realFiles = hasRealFiles(seed);
        uncheckedFiles = seed % 20 == 9;
        dice = new Dice(seed);
        Profile drawn = Profile.draw(Profile.Size.of(seed), dice);
        hasComputedColumns = seed % 3 == 0
                && seed % 20 != 15
                && setting != Setting.COORDINATOR
                && drawn.size().pace == 1
                && drawn.size() != Profile.Size.CHURNING;
        boolean mergesRace = !hasComputedColumns && (seed % 20 == 11 || seed % 100 == 47);
        reusesKeys = hasComputedColumns || mergesRace;
        shared = seed % 20 == 15 && setting != Setting.COORDINATOR ? new SharedCommits(this) : null;
        if (shared != null) {
            profile = drawn.withCrowd(dice);
        } else if (hasComputedColumns) {
            profile = seed % 15 == 0 ? drawn.withRestoredColumns(dice) : drawn.withComputedColumns();
        } else {
            profile = mergesRace ? drawn.withRacingMerges() : drawn;
        }
    }

    /** One small history in twenty has them, and one long one in eight. They take several times as long. */
    static boolean hasRealFiles(long seed) {
        return seed % 20 == 7 || seed % 200 == 3;
    }

    /** Runs the history of a seed. The same seed always gives the same history. */
    static Journal run(long seed) {
        return run(seed, Setting.NEAR_STORE);
    }

    static Journal run(long seed, Setting setting) {
        Simulation simulation = new Simulation(seed, setting);
        simulation.journal.guard(simulation::run);
        return simulation.journal;
    }

    private void run() {
        journal.count("histories: " + profile.size().name().toLowerCase(Locale.ROOT));
        journal.count("histories: with Lance files and nested types", realFiles ? 1 : 0);
        journal.count("histories: with computed columns", hasComputedColumns ? 1 : 0);
        try (Session observer = new Machine(this, 0, true).session()) {
            if (shared != null) {
                shared.run(observer);
                return;
            }
            TableOptions options = TableOptions.defaults()
                    .withMaxNodeBytes(dice.pick(List.of(256, 256, 1024)))
                    .withMaxChildrenPerNode(4);
            if (setting == Setting.COORDINATOR) {
                options = options.withCoordinator(MemoryCoordinator.URL);
            }
            List<String> columns = List.of(ModelTable.KEY, columnName("a"), columnName("b"));
            Schema schema = new Schema(columns.stream().map(LongRows::field).toList());
            oracle = new Oracle(journal, observer.createTable(LOCATION, schema, options), columns);
            if (profile.size() != Profile.Size.LARGE) {
                try (Actor founder = new Actor(this, "founder", false)) {
                    founder.step(actor -> new RowActions(actor).append(false, profile.size().rows));
                }
            }
            scheduler.run(IntStream.range(0, profile.actors())
                    .<Runnable>mapToObj(index -> () -> journal.guard(() -> act(index)))
                    .toList());
            journal.guard(this::examine);
        }
    }

    private void act(int index) {
        try (Actor actor = new Actor(this, "actor " + index, true)) {
            if (profile.size() == Profile.Size.LARGE && index == 0) {
                actor.step(Action.APPEND.body);
            } else if (profile.size() == Profile.Size.WIDE && index == 0) {
                actor.step(Action.WORK.body);
            }
            for (int step = 0; step < profile.steps() && journal.failure().isEmpty(); step++) {
                actor.step((uncheckedFiles && dice.chance(0.25) ? Action.CHECKSUM : dice.pick(profile.deck())).body);
                actor.machine().sleep(dice.magnitude(200) * profile.size().pace);
            }
        }
    }

    /** A number that no value, key or moment of this history has had. */
    long serial() {
        return ++serial;
    }

    /** Whether the one bulk append of a large history is still to be made. Small ones race it. */
    boolean takeBulk() {
        boolean first = !bulkTaken;
        bulkTaken = true;
        return first;
    }

    /** A name that the table does not have. Several actors often choose the same one. */
    String newColumnName() {
        String name = columnName("n" + dice.between(0, 2));
        boolean used = oracle.latest().columns.stream()
                .anyMatch(column -> column.firstName().equals(name));
        return used ? columnName("n" + serial() + "x") : name;
    }

    /** Gives a name its shape, which is always the same within a history. */
    String columnName(String stem) {
        List<Shape> shapes = realFiles ? List.of(Shape.values()) : List.of(Shape.MARKED);
        return new Dice(31 * seed + stem.hashCode()).pick(shapes).column(stem);
    }

    /** Is told the moment that a conditional put takes effect, however late that is. */
    void created(String path, ByteBuffer content, Intent intent) {
        createdPaths.add(path);
        journal.guard(() -> {
            if (shared != null) {
                if (path.contains("/versions/")) {
                    shared.rootStored(Long.parseLong(path.substring(path.lastIndexOf('/') + 1)));
                }
            } else if (path.contains("/versions/")) {
                rootStored(Long.parseLong(path.substring(path.lastIndexOf('/') + 1)), intent);
            } else if (path.contains("/jobs/") && definitions.add(content)) {
                intent.onDefined.get().ifPresent(oracle::begun);
            } else if (path.contains("/jobs/")) {
                journal.count("faults: a definition arrived again after its job was forgotten");
                oracle.checkOpenJobs();
            }
        });
    }

    /** A coordinator's root counts once those below it are stored. */
    private void rootStored(long version, Intent intent) {
        if (setting == Setting.COORDINATOR && version > oracle.latest().version + 1) {
            journal.count("commits: mirrored above a gap");
            aboveGap.put(version, intent);
            return;
        }
        oracle.rootStored(version, intent);
        for (long next = oracle.latest().version + 1; aboveGap.containsKey(next); next++) {
            oracle.rootStored(next, aboveGap.remove(next));
        }
    }

    /** With a cold cache and no faults: old versions read the same, jobs can end, and cleanup leaves a sound table. */
    private void examine() {
        scheduler.advance(2L * profile.skewMillis() + 1);
        try (Actor examiner = new Actor(this, "examiner", false)) {
            Table table = examiner.table();
            if (setting == Setting.COORDINATOR) {
                table.switchCoordinator(MemoryCoordinator.URL); // Changes nothing, but mirrors what dead writers left.
            }
            check(table.tags().equals(oracle.latest().tags), () -> "The tags are " + table.tags());
            oracle.latest().tags.keySet().forEach(tag -> oracle.compare(table.tagged(tag)));
            oracle.compare(table.version(dice.between((int) oracle.floor(), (int) oracle.latest().version)));
            examiner.step(Action.CHANGES.body);
            VerifyReport report = table.verify();
            check(report.isSound(), () -> "Verify found " + report.problems());
            boolean cleansFirst = dice.chance(0.3);
            if (cleansFirst) {
                examiner.step(actor -> new TableActions(actor).cleanup(0));
            }
            if (hasComputedColumns) {
                examiner.step(actor -> new BackfillActions(actor).examine());
            }
            oracle.checkOpenJobs();
            for (ModelJob job : oracle.jobs()) {
                if (job.isOpenAt(oracle.latest().version)) {
                    examiner.step(actor -> finish(actor, job));
                }
            }
            check(table.jobs().isEmpty(), () -> "These jobs cannot be ended: " + table.jobs());
            if (!cleansFirst && dice.chance(0.3)) {
                scheduler.advance(PAST_EVERY_WINDOW_MILLIS);
                examiner.step(actor -> new TableActions(actor).cleanup(0));
                examiner.step(Action.VERIFY.body);
            } else if (dice.chance(0.15)) {
                examiner.step(actor -> new PurgeActions(actor).examine());
                examiner.step(Action.VERIFY.body);
            }
            oracle.compare(table.latest());
        }
    }

    private void finish(Actor actor, ModelJob job) {
        JobActions actions = new JobActions(actor);
        if (job.isBroken(oracle.latest())) {
            actions.abort(job);
            return;
        }
        // The first publish may enter a column of which a rival has made the name, and make rows stale by that.
        for (int round = 0; round < 2 && job.isOpenAt(oracle.latest().version); round++) {
            actions.work(job, 1);
            actions.publish(List.of(job), dice.chance(0.5) ? OnConflict.OVERWRITE : OnConflict.KEEP_EXISTING);
        }
    }
}
