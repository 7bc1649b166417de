package dev.sarissa.internal.commit;

import dev.sarissa.StorageException;
import dev.sarissa.internal.coordinator.Coordinator;
import dev.sarissa.internal.coordinator.Coordinator.Entry;
import dev.sarissa.internal.format.TableStorage;
import dev.sarissa.internal.object.Decoder;
import dev.sarissa.internal.object.Encoder;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.runtime.Environment;
import dev.sarissa.internal.runtime.Parallel;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies ratified versions to the store. Any writer may copy any version, since all write the same bytes. */
final class Mirror {
    private static final Logger LOG = LoggerFactory.getLogger(Mirror.class);
    private static final long POLL_MILLIS_MAX = 16;

    private final TableStorage storage;
    private final Coordinator coordinator;
    private final Coordinator.Term term;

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

    private static Map<ObjectId, byte[]> nodesOf(List<Entry> entries) {
        Map<ObjectId, byte[]> nodes = new LinkedHashMap<>();
        for (Entry entry : entries) {
            Decoder in = new Decoder(entry.nodes());
            in.list(() -> Map.entry(in.id(), in.bytes())).forEach(node -> nodes.put(node.getKey(), node.getValue()));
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
     * @param endsTerm whether the last root names another arbiter. Readers look for no gap below such a root
     */
    void write(List<Entry> backlog, @Nullable Entry own, boolean endsTerm) {
        List<Entry> all =
                Stream.concat(backlog.stream(), Stream.ofNullable(own)).toList();
        if (all.isEmpty()) {
            return;
        }
        Environment environment = storage.environment();
        long start = environment.nowMillis();
        Parallel.forEach(
                environment.executor(),
                List.copyOf(nodesOf(all).entrySet()),
                node -> storage.store().put(storage.objects().path(node.getKey()), node.getValue()));
        List<Entry> earlier = all.subList(0, all.size() - 1);
        Entry last = all.get(all.size() - 1);
        if (endsTerm) {
            copy(earlier);
        }
        long through = copy(List.of(last));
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
            copy(earlier.stream().filter(entry -> entry.version() > mirrored).toList());
        }
    }

    private long copy(List<Entry> entries) {
        if (entries.isEmpty()) {
            return -1;
        }
        Parallel.forEach(storage.environment().executor(), entries, this::putRoot);
        return mark(entries.stream().map(Entry::version).toList());
    }

    /** A database that was restored from a backup ratifies a version twice, and must not replace the first. */
    private void putRoot(Entry entry) {
        String path = storage.layout().root(entry.version());
        if (!ConditionalPut.sendIfPossible(storage.store(), storage.environment(), path, entry.root())
                && storage.store()
                        .read(path)
                        .filter(stored -> !Arrays.equals(stored, entry.root()))
                        .isPresent()) {
            if (storage.objects().names(storage.layout().marks()).stream()
                    .flatMapToLong(name -> Marks.floors(List.of(name)))
                    .anyMatch(floor -> floor > entry.version())) {
                return; // A stalled writer of an earlier arbiter has refilled an expired number.
            }
            coordinator.retire(term.location(), term.tableId(), term.since() + 1);
            throw new StorageException("%s has lost commits of the table at %s, which is now read-only."
                    .formatted(coordinator.address(), storage.location()));
        }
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
