package dev.sarissa.internal.commit;

import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.spi.PutResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which root follows a version: the store, or a coordinator. One thread at a time uses an instance. */
sealed interface CommitProtocol permits StoreProtocol, CoordinatorProtocol {
    /**
     * The root to build on, or null if the caller must ask again, since the table may have passed to another protocol.
     *
     * @param fresh whether it must have been the latest during the call
     */
    @Nullable
    Root base(boolean fresh);

    /** Ends an attempt that had nothing to commit, and says whether what it found in the base can be reported. */
    boolean standBy(boolean fresh);

    /**
     * Proposes the root after the base. If it throws, the root is not committed and never will be.
     *
     * @param small whether the root differs from the base by little, and none of its new nodes is written
     */
    PutResult send(Root base, Root next, boolean small);

    /** Whether the root that was just created has landed, for every reader to see. */
    boolean confirm();

    /** The queue of waiting writers, as it is now. */
    List<Markers.Ticket> tickets();

    /** The queue as it was last seen. It costs no request. */
    List<Markers.Ticket> lastTickets();

    /** Only the store's tickets can carry changes. */
    void addTicket(Markers.Ticket ticket, @Nullable Encoder changes);

    /** It cannot fail: other writers remove a ticket that stays, when its lease ends. */
    void removeTickets(List<Markers.Ticket> tickets);
}
