package dev.sarissa.spi;

import dev.sarissa.StorageException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A service that decides which root becomes each version, and holds it until the store has a copy. It is thread-safe,
 * and reports every failure as a {@link StorageException} that names the cause. Each call is atomic, and all but
 * {@link #ratify} are safe to repeat.
 */
public interface Coordinator {
    /** How many mirrored versions a term keeps, so that other writers find their new nodes here. */
    int MIRRORED_KEPT = 32;

    /** The address, in the form that a table records: it holds no credentials. */
    String address();

    /** Begins a term at its first version, whose root is decided elsewhere. Doing so again changes nothing. */
    void enroll(Term term);

    /** The term's state, with the entries that it keeps above {@code after}; nothing if there is no such term. */
    Optional<Ledger> read(Term term, long after);

    /**
     * Durably makes an entry the latest, if the term's latest is the version before it. {@code EXISTS} means that it is
     * not, or that the term is gone. A lost reply is {@code UNKNOWN}: if the call throws, it has had no effect and
     * never will.
     */
    PutResult ratify(Term term, Entry entry);

    /** Notes that versions are in the store, and returns the version up to which all are; nothing if the term is gone. */
    OptionalLong markMirrored(Term term, List<Long> versions);

    /** Adds a ticket, by which a writer that keeps losing asks the others to wait, unless the term has it. */
    void addTicket(Term term, String ticket);

    /** Removes a ticket, if the term has it. */
    void removeTicket(Term term, String ticket);

    /** Forgets a table's terms that began before a version. */
    void retire(String location, String tableId, long before);

    /**
     * Durably gives a name to {@code content} unless it is taken, and returns the content that has it. A claim that
     * nobody releases may be forgotten after a week.
     */
    byte[] claim(String name, byte[] content);

    /** Frees a name if this content has it. */
    void release(String name, byte[] content);

    /**
     * The time for which one table, at one location, uses a coordinator.
     *
     * @param since the version that named the coordinator
     * @param token tells it from a rival attempt at the same version
     */
    record Term(String location, String tableId, long since, long token) {}

    /**
     * A term's latest version, the tickets of waiting writers, and entries in version order.
     *
     * @param life changes when the service may have been restored from a backup
     */
    record Ledger(String life, long version, List<String> tickets, List<Entry> entries) {}

    /**
     * A ratified version.
     *
     * @param root as the store will hold it. A ledger leaves it empty for a mirrored version that is not the latest
     * @param nodes the tree nodes that it adds
     */
    @SuppressWarnings("ArrayRecordComponent") // Entries are passed on, and never compared or changed.
    record Entry(long version, boolean mirrored, byte[] root, byte[] nodes) {}
}
