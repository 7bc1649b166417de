package dev.sarissa.internal.commit;

import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.CoordinatorProvider;
import dev.sarissa.spi.PutResult;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A coordinator on the heap, for the address {@code test://}. Each call asks {@link Faults} what becomes of it. */
public final class MemoryCoordinator implements Coordinator, CoordinatorProvider {
    public static final String URL = "test://coordinator";

    private final Map<Term, Row> terms;
    private final Map<String, byte[]> claims;
    private final Consumer<byte[]> sending;
    private final Queue<Runnable> late = new ConcurrentLinkedQueue<>();
    private volatile Faults faults = (operation, path) -> Faults.Fault.NONE;

    private static final class Row {
        private final NavigableMap<Long, Entry> entries = new TreeMap<>();
        private final Set<String> tickets = new LinkedHashSet<>();
        private long version;
        private String life = "";

        Row(long version) {
            this.version = version;
        }
    }

    public MemoryCoordinator() {
        terms = new HashMap<>();
        claims = new HashMap<>();
        sending = content -> {};
    }

    /** Another client of the same state, with faults of its own. It reports each root or claim that it sends. */
    public MemoryCoordinator(MemoryCoordinator server, Faults faults, Consumer<byte[]> sending) {
        terms = server.terms;
        claims = server.claims;
        this.faults = faults;
        this.sending = sending;
    }

    public void inject(Faults newFaults) {
        faults = newFaults;
    }

    /** Forgets every version above one, as restoring a backup does. An empty {@code life} hides that it happened. */
    public void rollBack(long version, String life) {
        synchronized (terms) {
            for (Row row : terms.values()) {
                row.entries.tailMap(version, false).clear();
                row.version = version;
                row.life = life;
            }
        }
    }

    /** Lets the oldest late swap take effect. */
    public boolean deliverLate() {
        Runnable swap = late.poll();
        if (swap != null) {
            swap.run();
        }
        return swap != null;
    }

    private <T> T call(Faults.Operation operation, Supplier<T> effect) {
        Faults.Fault fault = faults.choose(operation, URL);
        if (fault == Faults.Fault.NONE || fault == Faults.Fault.LOST_REPLY) {
            synchronized (terms) {
                T result = effect.get();
                if (fault == Faults.Fault.NONE) {
                    return result;
                }
            }
        }
        throw new StorageException("Cannot use the coordinator " + URL + ".");
    }

    @Override
    public String address() {
        return URL;
    }

    @Override
    public void enroll(Term term) {
        call(Faults.Operation.PUT, () -> terms.putIfAbsent(term, new Row(term.since())));
    }

    @Override
    public Optional<Ledger> read(Term term, long after) {
        return call(
                Faults.Operation.READ,
                () -> Optional.ofNullable(terms.get(term))
                        .map(row -> new Ledger(
                                row.life,
                                row.version,
                                List.copyOf(row.tickets),
                                row.entries.tailMap(after, false).values().stream()
                                        .map(entry -> entry.mirrored() && entry.version() < row.version
                                                ? new Entry(entry.version(), true, new byte[0], entry.nodes())
                                                : entry)
                                        .toList())));
    }

    @Override
    public PutResult ratify(Term term, Entry entry) {
        sending.accept(entry.root());
        return switch (faults.choose(Faults.Operation.PUT_IF_ABSENT, URL)) {
            case NONE -> swap(term, entry);
            case FAIL -> throw new StorageException("Cannot use the coordinator " + URL + ".");
            case LOST_REPLY -> {
                swap(term, entry);
                yield PutResult.UNKNOWN;
            }
            case LATE -> {
                late.add(() -> swap(term, entry));
                yield PutResult.UNKNOWN;
            }
        };
    }

    private PutResult swap(Term term, Entry entry) {
        synchronized (terms) {
            Row row = terms.get(term);
            if (row == null || row.version != entry.version() - 1) {
                return PutResult.EXISTS;
            }
            row.entries.put(++row.version, entry);
            row.entries.headMap(row.version - MIRRORED_KEPT, true).values().removeIf(Entry::mirrored);
            return PutResult.CREATED;
        }
    }

    @Override
    public OptionalLong markMirrored(Term term, List<Long> versions) {
        return call(Faults.Operation.PUT, () -> {
            Row row = terms.get(term);
            if (row == null) {
                return OptionalLong.empty();
            }
            for (long version : versions) {
                row.entries.computeIfPresent(
                        version, (key, entry) -> new Entry(key, true, entry.root(), entry.nodes()));
            }
            return OptionalLong.of(row.entries.values().stream()
                    .filter(entry -> !entry.mirrored())
                    .mapToLong(entry -> entry.version() - 1)
                    .min()
                    .orElse(row.version));
        });
    }

    @Override
    public void addTicket(Term term, String ticket) {
        call(
                Faults.Operation.PUT,
                () -> terms.containsKey(term) && terms.get(term).tickets.add(ticket));
    }

    @Override
    public void removeTicket(Term term, String ticket) {
        call(
                Faults.Operation.DELETE,
                () -> terms.containsKey(term) && terms.get(term).tickets.remove(ticket));
    }

    @Override
    public void retire(String location, String tableId, long before) {
        call(
                Faults.Operation.DELETE,
                () -> terms.keySet()
                        .removeIf(term -> term.location().equals(location)
                                && term.tableId().equals(tableId)
                                && term.since() < before));
    }

    @Override
    public byte[] claim(String name, byte[] content) {
        sending.accept(content);
        return call(Faults.Operation.PUT, () -> claims.computeIfAbsent(name, key -> content));
    }

    @Override
    public void release(String name, byte[] content) {
        call(
                Faults.Operation.DELETE,
                () -> claims.computeIfPresent(name, (key, held) -> Arrays.equals(held, content) ? null : held));
    }

    @Override
    public boolean handles(String scheme) {
        return scheme.equals("test");
    }

    @Override
    public Coordinator open(String url, Map<String, String> properties) {
        return this;
    }

    @Override
    public void close() {}
}
