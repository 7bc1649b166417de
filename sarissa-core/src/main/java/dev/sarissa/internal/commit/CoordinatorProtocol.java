package dev.sarissa.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.Coordinator.Entry;
import dev.sarissa.spi.Coordinator.Ledger;
import dev.sarissa.spi.PutResult;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits through a coordinator, for one term.
 *
 * <p>A root and its new nodes are ratified together, so the race for a version holds no request to the store. They are
 * then mirrored, beside those of other writers. Nothing is reported until it and all before it are in the store, so
 * readers need no coordinator, and losing one loses no acknowledged commit.
 */
final class CoordinatorProtocol implements CommitProtocol {
    private static final Logger LOG = LoggerFactory.getLogger(CoordinatorProtocol.class);
    private static final int SENDS_MAX = 3;
    private static final int CARRIED_BYTES_MAX = 1 << 20;

    /** Writers wait for each other's new nodes, so under contention a top buffer takes this many edits first. */
    private static final int BUFFERED_MAX = 512;

    private final TableStorage storage;
    private final RootLog log;
    private final CoordinatorConfig config;
    private final Coordinator coordinator;
    private final Coordinator.Term term;
    private final Mirror mirror;
    private List<Markers.Ticket> lastTickets = List.of();

    /** The newest ratified root that is known here, and the entries up to it that may not be in the store. */
    private @Nullable Root head;

    private List<Entry> backlog = List.of();
    private boolean contended;

    /** The life of the database in which it was last compared with the store. */
    private @Nullable String checkedLife;

    private @Nullable Proposal sent;

    private record Proposal(Root root, Entry entry) {}

    CoordinatorProtocol(TableStorage storage, RootLog log, CoordinatorConfig config, Coordinator coordinator) {
        this.storage = storage;
        this.log = log;
        this.config = config;
        this.coordinator = coordinator;
        term = Coordination.term(storage, config);
        mirror = new Mirror(storage, coordinator, term);
    }

    CoordinatorConfig coordinator() {
        return config;
    }

    /** Asking the coordinator costs less than a lost race, so the root is always fresh. */
    @Override
    public @Nullable Root base(boolean fresh) {
        Root known = log.known();
        if (!config.equals(known.coordinator())) {
            return null;
        }
        Ledger ledger = coordinator.read(term, known.version()).orElse(null);
        if (ledger == null || ledger.version() < known.version()) {
            if (config.equals(log.latest().coordinator())) {
                throw Coordination.forgotten(storage, config);
            }
            return null;
        }
        if (!ledger.life().equals(checkedLife)) {
            // The database may have been restored to version 7 while the store has 9. A session that has been
            // idle since version 7 would not notice, so it reads the store first.
            log.latest();
            checkedLife = ledger.life();
            return null;
        }
        lastTickets = Markers.tickets(ledger.tickets());
        List<Entry> entries = ledger.entries();
        backlog = entries.stream().filter(entry -> !entry.mirrored()).toList();
        contended = !entries.isEmpty();
        mirror.lendNodes(entries);
        Root root = entries.isEmpty()
                ? known
                : storage.openRoot(
                        ledger.version(), entries.get(entries.size() - 1).root());
        head = root;
        if (!config.equals(root.coordinator())
                || (!backlog.isEmpty() && root.version() - backlog.get(0).version() >= RootLog.MIRROR_LAG_MAX - 1)) {
            settle(root, null);
            return null;
        }
        return root;
    }

    @Override
    public boolean standBy(boolean fresh) {
        return settle(requireNonNull(head), null);
    }

    @Override
    public PutResult send(Root base, Root next, boolean small) {
        Root buffered = small && contended ? next.bufferedOn(base, BUFFERED_MAX) : null;
        Root root = buffered == null ? next : buffered;
        byte[] nodes = small ? Mirror.pack(root.state().unwritten().seal()) : null;
        if (nodes == null || nodes.length > CARRIED_BYTES_MAX) {
            root.state().writeNodes(storage.environment().executor());
            nodes = Mirror.pack(Map.of());
        }
        Entry entry = new Entry(root.version(), false, storage.seal(root), nodes);
        sent = new Proposal(root, entry);
        return ConditionalPut.send(storage.environment(), SENDS_MAX, () -> coordinator.ratify(term, entry));
    }

    @Override
    public boolean confirm() {
        Proposal proposal = requireNonNull(sent);
        return settle(proposal.root(), proposal.entry());
    }

    /**
     * Gets a ratified root and all before it into the store, and says whether it can be reported. The markers show that
     * the table has not been dropped.
     */
    private boolean settle(Root root, @Nullable Entry own) {
        boolean endsTerm = !config.equals(root.coordinator());
        AtomicLong floor = new AtomicLong();
        Parallel.forEach(
                storage.environment().executor(),
                List.<Runnable>of(() -> floor.set(log.markers().floor()), () -> mirror.write(backlog, own, endsTerm)),
                Runnable::run);
        if (floor.get() > root.version()) {
            // The database was restored from a backup, and has ratified a number that the store had and cleanup
            // has freed. The next attempt sees from the latest root that the database is behind.
            log.latest();
            return false;
        }
        root.state().unwritten().markWritten();
        log.advance(root);
        if (endsTerm) {
            Coordination.retire(coordinator, storage, root.version());
        }
        return true;
    }

    @Override
    public List<Markers.Ticket> tickets() {
        lastTickets = Markers.tickets(
                coordinator.read(term, Long.MAX_VALUE).map(Ledger::tickets).orElse(List.of()));
        return lastTickets;
    }

    @Override
    public List<Markers.Ticket> lastTickets() {
        return lastTickets;
    }

    @Override
    public void addTicket(Markers.Ticket ticket, @Nullable Encoder changes) {
        coordinator.addTicket(term, ticket.name());
    }

    @Override
    public void removeTickets(List<Markers.Ticket> tickets) {
        lastTickets =
                lastTickets.stream().filter(other -> !tickets.contains(other)).toList();
        try {
            tickets.forEach(ticket -> coordinator.removeTicket(term, ticket.name()));
        } catch (StorageException e) {
            LOG.debug("Could not remove {}.", tickets, e);
        }
    }
}
