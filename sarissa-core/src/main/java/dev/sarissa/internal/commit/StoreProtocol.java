package dev.sarissa.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.spi.PutResult;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits by the store's put-if-absent.
 *
 * <p>On a distant store a flush would cost a request before the put. So a root carries its edits in overfull top
 * buffers, the flush is written beside it, and this session's next commit builds on the flushed trees.
 */
final class StoreProtocol implements CommitProtocol {
    private static final Logger LOG = LoggerFactory.getLogger(StoreProtocol.class);
    private static final int BUFFERED_MAX = 2048;

    private final TableStorage storage;
    private final RootLog log;
    private final Set<Markers.Ticket> left = new HashSet<>();

    /** Of the root last sent, and of the one before, on which callers draft their changes while that is under way. */
    private volatile List<Flush> flushes = List.of();

    private @Nullable Root sent;
    private long landedVersion;

    /** A stored root, and its twin with the same content in flushed trees. The twin is of use once it is written. */
    private record Flush(Root stored, Root twin, CompletableFuture<Void> written) {}

    StoreProtocol(TableStorage storage, RootLog log) {
        this.storage = storage;
        this.log = log;
    }

    @Override
    public @Nullable Root base(boolean fresh) {
        Root base = fresh ? log.latest() : log.known();
        flushAt(base)
                .ifPresent(
                        flush -> flush.written().exceptionally(failure -> null).join());
        return base.coordinator() == null ? flushed(base) : null;
    }

    /** The root's twin, if it has one. Any thread may call this. */
    Root flushed(Root root) {
        return flushAt(root)
                .filter(flush -> flush.written().isDone()
                        && !flush.written().isCompletedExceptionally()
                        && flush.stored().equals(root))
                .map(Flush::twin)
                .orElse(root);
    }

    /** The flush of the same version, which a rival's root may have taken. */
    private Optional<Flush> flushAt(Root root) {
        return flushes.stream()
                .filter(flush -> flush.stored().version() == root.version())
                .findFirst();
    }

    @Override
    public boolean standBy(boolean fresh) {
        return fresh;
    }

    @Override
    public PutResult send(Root base, Root next, boolean small) {
        Executor executor = storage.environment().executor();
        // A twin is wasted unless this session commits next, which its having committed last makes likely.
        Root buffered = small && storage.store().isDistant() && landedVersion == base.version()
                ? next.bufferedOn(base, BUFFERED_MAX)
                : null;
        if (buffered != null) {
            Flush flush = new Flush(
                    buffered,
                    next,
                    CompletableFuture.runAsync(() -> next.state().writeNodes(executor), executor));
            flushes = Stream.concat(flushAt(base).stream(), Stream.of(flush)).toList();
        }
        Root root = buffered == null ? next : buffered;
        sent = root;
        return log.send(root);
    }

    @Override
    public boolean confirm() {
        Root root = requireNonNull(sent);
        boolean landed = log.confirm(root);
        landedVersion = landed ? root.version() : 0;
        return landed;
    }

    /** A writer that waits keeps up with the roots, so that it has the latest when its change has landed or its turn comes. */
    @Override
    public List<Markers.Ticket> tickets() {
        log.step();
        return lastTickets();
    }

    @Override
    public List<Markers.Ticket> lastTickets() {
        return log.lastMarkers().tickets().stream()
                .filter(ticket -> !left.contains(ticket))
                .toList();
    }

    @Override
    public void addTicket(Markers.Ticket ticket, @Nullable Encoder changes) {
        if (changes == null) {
            storage.objects().writeMarker(log.path(ticket));
        } else {
            storage.objects().put(log.path(ticket), ObjectKind.TICKET, changes);
        }
    }

    /** On a distant store they are deleted in the background, so listings may show them for a little longer. */
    @Override
    public void removeTickets(List<Markers.Ticket> tickets) {
        left.retainAll(Set.copyOf(log.lastMarkers().tickets()));
        left.addAll(tickets);
        storage.inBackground(() -> {
            try {
                storage.store().delete(tickets.stream().map(log::path).toList());
            } catch (StorageException e) {
                LOG.debug("Could not remove {}.", tickets, e);
            }
        });
    }
}
