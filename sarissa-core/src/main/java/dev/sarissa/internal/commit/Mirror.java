package dev.sarissa.internal.commit;

import dev.sarissa.CorruptTableException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.Coordinator.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies ratified versions to the store. Any writer may copy any version, since all write the same bytes.
 *
 * <p>The exception is a database that has gone back in time, and so ratifies a version twice. The second must never
 * replace the first: a root's path is read before it is written, until the store has proved that it refuses a second put.
 */
final class Mirror {
    private static final Logger LOG = LoggerFactory.getLogger(Mirror.class);
    private static final long POLL_MILLIS_MAX = 16;

    /** A trial of the store costs three requests, which a session that commits once or twice would not win back. */
    private static final int WRITES_BEFORE_TRIAL = 3;

    private final TableStorage storage;
    private final Coordinator coordinator;
    private final Coordinator.Term term;
    private final AtomicInteger writesToTrial = new AtomicInteger(WRITES_BEFORE_TRIAL);
    private volatile boolean refusesSecondPut;

    Mirror(TableStorage storage, Coordinator coordinator, Coordinator.Term term) {
        this.storage = storage;
        this.coordinator = coordinator;
        this.term = term;
    }

    static byte[] pack(Map<ObjectId, byte[]> nodes) {
        Encoder out = new Encoder();
        return out.list(nodes.entrySet(), node -> out.id(node.getKey()).bytes(node.getValue()))
                .toByteArray();
    }

    static List<Map.Entry<ObjectId, byte[]>> unpack(byte[] nodes, long version) {
        Decoder in = new Decoder(nodes);
        try {
            return in.list(() -> Map.entry(in.id(), in.bytes()));
        } catch (MalformedException e) {
            throw new CorruptTableException(
                    "The coordinator's copy of version %d is damaged: %s. Restore its database."
                            .formatted(version, e.getMessage()),
                    e);
        }
    }

    private static Map<ObjectId, byte[]> nodesOf(List<Entry> entries) {
        Map<ObjectId, byte[]> nodes = new LinkedHashMap<>();
        for (Entry entry : entries) {
            unpack(entry.nodes(), entry.version()).forEach(node -> nodes.put(node.getKey(), node.getValue()));
        }
        return nodes;
    }

    /** Lets the session read these versions' nodes without the store, which may not have them yet. */
    void lendNodes(List<Entry> entries) {
        storage.objects().lend(nodesOf(entries));
    }

    /**
     * Returns when the store has the backlog and {@code own}, which follows it. A root is written after its own nodes
     * and those of all before it.
     *
     * @param endsTerm whether the last root names another protocol. Readers look for no gap below such a root
     */
    void write(List<Entry> backlog, @Nullable Entry own, boolean endsTerm) {
        List<Entry> all =
                Stream.concat(backlog.stream(), Stream.ofNullable(own)).toList();
        if (all.isEmpty()) {
            return;
        }
        Environment environment = storage.environment();
        long start = environment.nowMillis();
        Set<Long> taken = prepare(all);
        List<Entry> earlier = all.subList(0, all.size() - 1);
        Entry last = all.get(all.size() - 1);
        if (endsTerm) {
            copy(earlier, taken);
        }
        long through = copy(List.of(last), taken);
        while (through >= 0 && through < all.get(0).version() - 1) {
            through = mark(List.of(through + 1)); // It is in the store, but its writer never said so.
        }
        // The earlier versions' writers began before this one, and so have usually finished. A dead one never will.
        long patience = endsTerm ? 0 : environment.nowMillis() - start;
        for (long waited = 0, pause = 1;
                through >= 0 && through < last.version() && waited < patience;
                waited += pause) {
            pause = Math.min(POLL_MILLIS_MAX, 2 * pause);
            environment.sleep(pause);
            through = mark(List.of());
        }
        long mirrored = through;
        if (!endsTerm) {
            copy(earlier.stream().filter(entry -> entry.version() > mirrored).toList(), taken);
        }
    }

    /** Does all that must precede the put of any of these roots, and returns the versions that need none. */
    private Set<Long> prepare(List<Entry> entries) {
        if (writesToTrial.getAndUpdate(left -> Math.max(0, left - 1)) == 1) {
            storage.inBackground(this::tryStore);
        }
        List<Runnable> requests = new ArrayList<>();
        nodesOf(entries)
                .forEach((id, node) ->
                        requests.add(() -> storage.store().put(storage.objects().path(id), node)));
        Set<Long> taken = ConcurrentHashMap.newKeySet();
        for (Entry entry : refusesSecondPut ? List.<Entry>of() : entries) {
            requests.add(() -> {
                if (isTaken(entry)) {
                    taken.add(entry.version());
                }
            });
        }
        Parallel.forEach(storage.environment().executor(), requests, Runnable::run);
        return taken;
    }

    private void tryStore() {
        try {
            refusesSecondPut = Coordination.refusesSecondPut(storage);
        } catch (StorageException e) {
            LOG.debug("Could not try the conditional put of {}; a later commit will.", storage.location(), e);
            writesToTrial.set(WRITES_BEFORE_TRIAL);
        }
    }

    private long copy(List<Entry> entries, Set<Long> taken) {
        if (entries.isEmpty()) {
            return -1;
        }
        Parallel.forEach(
                storage.environment().executor(),
                entries.stream()
                        .filter(entry -> !taken.contains(entry.version()))
                        .toList(),
                this::putRoot);
        return mark(entries.stream().map(Entry::version).toList());
    }

    private void putRoot(Entry entry) {
        String path = storage.layout().root(entry.version());
        if (!ConditionalPut.sendIfPossible(storage.store(), storage.environment(), path, entry.root())) {
            isTaken(entry);
        }
    }

    /** Whether the store has a root of this version. If that is another, and not expired, it ends the term and throws. */
    private boolean isTaken(Entry entry) {
        Optional<byte[]> stored = storage.store().read(storage.layout().root(entry.version()));
        // Below the floor, another root proves nothing: cleanup freed the number, and a stalled writer took it.
        if (stored.isPresent()
                && !Arrays.equals(stored.get(), entry.root())
                && Markers.floors(storage.objects().names(storage.layout().markers()))
                        .noneMatch(floor -> floor > entry.version())) {
            coordinator.retire(term.location(), term.tableId(), term.since() + 1);
            throw new StorageException(
                    "%s has lost commits of the table at %s, which keeps them and is now read-only. Stop all writers and run: sarissa coordinator TABLE storage (or a URL)."
                            .formatted(coordinator.address(), storage.location()));
        }
        return stored.isPresent();
    }

    /** The version up to which all are mirrored, or -1 if the coordinator cannot tell. That fails no commit. */
    private long mark(List<Long> versions) {
        try {
            return coordinator.markMirrored(term, versions).orElse(-1);
        } catch (StorageException e) {
            LOG.debug("Could not note that {} are mirrored; the next writer will.", versions, e);
            return -1;
        }
    }
}
