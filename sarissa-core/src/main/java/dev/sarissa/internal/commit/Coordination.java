package dev.sarissa.internal.commit;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a table's coordinator does outside the commit loop: terms, and the claiming of names. */
public record Coordination(TableStorage storage, Coordinators coordinators) {
    /** Stands for no coordinator, where an address is expected. */
    public static final String STORAGE = "storage";

    private static final Logger LOG = LoggerFactory.getLogger(Coordination.class);

    /** The coordinator of a new table: the one asked for, or else none if the store can do without. */
    public @Nullable CoordinatorConfig choose(Optional<String> asked) {
        if (asked.isPresent() && !asked.get().equals(STORAGE)) {
            return draft(asked.get());
        }
        if (!storage.store().isDistant() || refusesSecondPut(storage)) {
            return null;
        }
        return draft(coordinators
                .fallback()
                .filter(url -> asked.isEmpty() && !url.equals(STORAGE))
                .orElseThrow(this::unconditional));
    }

    /** The config for a URL or {@link #STORAGE}. The commit loop completes it. */
    @Nullable
    CoordinatorConfig draft(String url) {
        return url.equals(STORAGE)
                ? null
                : new CoordinatorConfig(coordinators.open(url).address(), storage.location(), 0, 0);
    }

    /** Some servers accept the condition and ignore it, so only a trial can tell. */
    static boolean refusesSecondPut(TableStorage storage) {
        ObjectStore store = storage.store();
        String path = storage.objects().path(storage.ids(ObjectId.NO_OWNER, 0).get());
        byte[] content = Envelope.seal(path, ObjectKind.MARKER, new Encoder());
        store.put(path, content);
        try {
            PutResult second = ConditionalPut.send(store, storage.environment(), path, content);
            if (second == PutResult.UNKNOWN) {
                throw new StorageException(
                        "The store at %s does not answer conditional puts. Try again.".formatted(storage.location()));
            }
            return second == PutResult.EXISTS;
        } catch (UnsupportedFeatureException e) {
            return false;
        } finally {
            store.delete(List.of(path));
        }
    }

    InvalidInputException unconditional() {
        return new InvalidInputException(
                "The store at %s does not refuse a second put of one object (If-None-Match), so writers could overwrite each other's commits. Use a coordinator: postgresql://host:port/database."
                        .formatted(storage.location()));
    }

    /** The coordinator of a table that is not a copy. */
    Coordinator open(CoordinatorConfig config) {
        if (!config.location().equals(storage.location())) {
            throw new InvalidInputException(
                    "The table at %s is a copy of the one at %s, which commits through %s, so it is read-only. To make it a table of its own, run: sarissa coordinator TABLE storage (or a URL)."
                            .formatted(storage.location(), config.location(), config.address()));
        }
        return coordinators.openRecorded(config.address());
    }

    static InvalidInputException forgotten(TableStorage storage, CoordinatorConfig config) {
        return new InvalidInputException(
                "%s has no current record of the table at %s, so the table is read-only. If that database was lost or restored, stop all writers and run: sarissa coordinator TABLE storage (or a URL)."
                        .formatted(config.address(), storage.location()));
    }

    /** Whether a root names a coordinator that does not answer for it. The term may just have ended. */
    boolean isOrphan(Root root) {
        CoordinatorConfig config = root.coordinator();
        return config != null
                && (!config.location().equals(storage.location())
                        || open(config)
                                .read(term(storage, config), Long.MAX_VALUE)
                                .filter(ledger -> ledger.version() >= root.version())
                                .isEmpty());
    }

    static Coordinator.Term term(TableStorage storage, CoordinatorConfig config) {
        return new Coordinator.Term(
                config.location(), storage.layout().tableId().toString(), config.since(), config.token());
    }

    /** Must precede the commit of a root that begins a term. */
    public void enroll(Root root) {
        CoordinatorConfig config = root.coordinator();
        if (config != null && config.since() == root.version()) {
            open(config).enroll(term(storage, config));
        }
    }

    /** Fails unless a coordinator answers. */
    public void reach(@Nullable CoordinatorConfig config) {
        if (config != null) {
            open(config).read(term(storage, config), Long.MAX_VALUE);
        }
    }

    /** Forgets, if it can, the terms that began before a version. */
    public void retire(@Nullable CoordinatorConfig config, long before) {
        if (config != null && config.location().equals(storage.location())) {
            try {
                retire(open(config), storage, before);
            } catch (InvalidInputException e) {
                LOG.debug("Cannot open {} to retire its terms.", config.address(), e);
            }
        }
    }

    static void retire(Coordinator coordinator, TableStorage storage, long before) {
        try {
            coordinator.retire(storage.location(), storage.layout().tableId().toString(), before);
        } catch (StorageException e) {
            LOG.debug("Left the ended terms of {} in {}.", storage.location(), coordinator.address(), e);
        }
    }

    /**
     * Writes an object unless its path is taken, on any store. {@code EXISTS} may be our own. If it throws, nothing was
     * created and nothing will be.
     *
     * @param alive tells a rival's unfinished claim, which this call completes, from one that must be dropped
     */
    public PutResult putIfAbsent(
            @Nullable CoordinatorConfig config, String path, byte[] content, Predicate<byte[]> alive) {
        ObjectStore store = storage.store();
        if (config == null) {
            return ConditionalPut.send(store, storage.environment(), path, content);
        }
        reach(config);
        Coordinator coordinator = open(config);
        String name = storage.location() + "/" + path;
        byte[] winner;
        try {
            winner = coordinator.claim(name, content);
            if (!Arrays.equals(winner, content) && !alive.test(winner)) {
                coordinator.release(name, winner);
                winner = coordinator.claim(name, content);
            }
            // An earlier winner may have stored its object and released the name, which this call has then won again.
            if (store.size(path).isEmpty()) {
                ConditionalPut.sendIfPossible(store, storage.environment(), path, winner);
            }
        } catch (StorageException e) {
            LOG.warn("The claim of {} was left unfinished.", name, e);
            return PutResult.UNKNOWN;
        }
        try {
            coordinator.release(name, winner);
        } catch (StorageException e) {
            LOG.debug("Left the claim of {} to expire.", name, e);
        }
        return PutResult.EXISTS;
    }
}
