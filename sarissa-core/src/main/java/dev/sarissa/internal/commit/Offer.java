package dev.sarissa.internal.commit;

import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.storage.object.ObjectId;

/**
 * A writer's leave for others to commit its change. Whoever has read the ticket may use it at any later time, so deleting the
 * ticket ends nothing. Only a commit does: that of the change, whose key stops a second, or that of a withdrawal.
 *
 * @param version one in which the writer saw that the change had not landed. The keys of all later versions are kept for as long
 *     as this one is, and once it has expired nobody takes the offer
 */
record Offer(ObjectId id, long version) {
    /** What a key's record holds of it, by which the writer tells its own change from an earlier call's. It is never 0. */
    long mark() {
        return id.low() >>> Short.SIZE | 1;
    }

    /** The key under which a commit withdraws it. */
    ChangeKey withdrawal() {
        return ChangeKey.generated(id);
    }

    boolean isWithdrawnIn(State state) {
        return withdrawal().find(state, Operation.WITHDRAW).isPresent();
    }

    boolean hasExpiredIn(State state) {
        return version < state.header().retention().floor();
    }
}
