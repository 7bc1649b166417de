package dev.sarissa.simulation;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.internal.commit.MemoryCoordinator;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.file.DataFormat;
import dev.sarissa.internal.file.lance.LanceFormat;
import dev.sarissa.internal.storage.Faults.Fault;
import dev.sarissa.internal.storage.Faults.Operation;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.internal.storage.StoreWrapper;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.ArrowIpcFormat;
import dev.sarissa.testing.DistantStore;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;

/**
 * One simulated process: a session with its own clock, whose store calls pause and fail. To the store, a process whose
 * every call fails from some point on has crashed there, and its unwinding still shows that no memory leaks.
 */
final class Machine implements Environment {
    private static final long CACHE_BYTES = 1L << 30;
    private static final long STALL_MILLIS_MAX = 3000;

    private final Simulation simulation;
    private final Dice dice;
    private final long skewMillis;
    private final MemoryCoordinator coordinator;
    private final FaultyStore store;
    private final Session session;

    /** The change to which the conditional puts of this process belong. */
    Intent intent;

    /** The faults that it has met so far. */
    long faults;

    /** The objects that it has put or deleted in this step, other than by a conditional put. */
    final Set<String> touched = new HashSet<>();

    private boolean troubled;
    private boolean crashed;
    private int unansweredPuts;

    Machine(Simulation simulation, long skewMillis, boolean caches) {
        this.simulation = simulation;
        this.skewMillis = skewMillis;
        dice = simulation.dice;
        store = new FaultyStore(new WatchedStore(simulation.store, (path, content) -> {}, this::created), this::choose);
        ObjectStore watched = new WatchedStore(
                simulation.shared == null ? new UnreadTickets(store) : store, this::sending, (path, content) -> {});
        ObjectStore reached = simulation.setting == Simulation.Setting.NEAR_STORE ? watched : new DistantStore(watched);
        coordinator = new MemoryCoordinator(simulation.coordinator, this::choose, content -> sending("", content));
        long cacheBytes = caches ? CACHE_BYTES : 0;
        session = Engine.create(
                SessionOptions.defaults().withCacheBytes(cacheBytes),
                new Engine.Parts(
                        this, ignored -> reached, allocator -> format(allocator, cacheBytes), List.of(coordinator)));
    }

    /** The oracle follows one change in a version. So its writers offer their changes, and withdraw them, but find none to take. */
    private record UnreadTickets(ObjectStore delegate) implements StoreWrapper {
        @Override
        public Optional<byte[]> read(String path) {
            return path.contains("/turn-") ? Optional.empty() : delegate.read(path);
        }
    }

    private DataFormat format(Supplier<BufferAllocator> allocator, long cacheBytes) {
        if (simulation.uncheckedFiles) {
            return ArrowIpcFormat.withUncheckedFiles(allocator);
        }
        return simulation.realFiles
                ? new LanceFormat(allocator, cacheBytes, executor())
                : new ArrowIpcFormat(allocator);
    }

    Session session() {
        return session;
    }

    /** From now on its store calls take time, and go wrong. */
    void beginTrouble() {
        troubled = true;
    }

    boolean hasCrashed() {
        return crashed;
    }

    private void sending(String path, byte[] content) {
        simulation.journal.trace(Arrays.hashCode(content));
        if (simulation.setting == Simulation.Setting.COORDINATOR) {
            simulation.sent.putIfAbsent(ByteBuffer.wrap(content), intent);
        } else {
            simulation.sent.put(ByteBuffer.wrap(content), intent);
        }
    }

    private void created(String path, byte[] content) {
        simulation.created(path, ByteBuffer.wrap(content), simulation.sent.get(ByteBuffer.wrap(content)));
    }

    private Fault choose(Operation operation, String path) {
        if (operation == Operation.PUT || operation == Operation.DELETE) {
            touched.add(path);
        }
        if (!troubled) {
            return Fault.NONE;
        }
        Profile profile = simulation.profile;
        simulation.journal.trace(path.hashCode() + operation.ordinal());
        simulation.scheduler.advance(1);
        if (simulation.shared != null) {
            sleep(dice.between(1, 8)); // Writers collide only if others act during each request.
        }
        // Conditional puts are few, and are where races and doubts begin.
        boolean decisive = operation == Operation.PUT_IF_ABSENT;
        int boost = decisive ? 6 * profile.size().pace : 1;
        boolean delaysDefinition = profile.size() == Profile.Size.CHURNING
                && path.contains("/jobs/")
                && (decisive || operation == Operation.DELETE)
                && dice.chance(0.5);
        if (!crashed && (delaysDefinition || dice.chance(boost * profile.pauseChance()))) {
            pause();
        }
        Fault fault = crashed ? Fault.FAIL : Fault.NONE;
        if (!crashed && decisive && unansweredPuts > 0) {
            unansweredPuts--;
            fault = Fault.LATE;
        } else if (!crashed && delaysDefinition && dice.chance(0.5)) {
            fault = Fault.LATE;
        } else if (!crashed && dice.chance((decisive ? 3 : 1) * boost * profile.faultChance())) {
            fault = draw(decisive);
        }
        if (fault == Fault.LATE) {
            simulation.scheduler.after(
                    dice.magnitude(STALL_MILLIS_MAX),
                    path.equals(MemoryCoordinator.URL) ? coordinator::deliverLate : store::deliverLate);
        }
        if (fault == Fault.NONE && operation == Operation.PUT) {
            countPut(path);
        }
        faults += fault == Fault.NONE ? 0 : 1;
        return fault;
    }

    private Fault draw(boolean decisive) {
        Fault fault = dice.pick(List.of(Fault.FAIL, Fault.LOST_REPLY, Fault.LATE));
        crashed = dice.chance(0.25);
        unansweredPuts = decisive && fault != Fault.FAIL && dice.chance(0.3) ? 8 : 0;
        String name = fault.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        simulation.journal.count("faults: " + (crashed ? "crash" : name));
        simulation.journal.tell("    fault: " + name + (crashed ? " and crash" : ""));
        return fault;
    }

    private void countPut(String path) {
        if (path.contains("/folded-")) {
            simulation.journal.count("jobs: receipt folds");
        } else if (path.contains("/turn-")) {
            simulation.journal.count("commits: tickets taken");
        }
    }

    /** Lets others go first, for a few store calls or for many whole changes. */
    void pause() {
        if (troubled) {
            long millis = dice.magnitude(STALL_MILLIS_MAX);
            simulation.journal.count("faults: long stall", millis > STALL_MILLIS_MAX / 4 ? 1 : 0);
            sleep(millis * simulation.profile.size().pace);
        }
    }

    @Override
    public long nowMillis() {
        return simulation.scheduler.nowMillis() + skewMillis;
    }

    @Override
    public long randomLong() {
        return dice.bits();
    }

    @Override
    public void sleep(long millis) {
        if (!troubled) {
            simulation.scheduler.advance(millis);
        } else if (!crashed) {
            simulation.scheduler.sleep(millis);
        }
    }

    @Override
    public Executor executor() {
        return Runnable::run;
    }

    @Override
    public void close() {}
}
