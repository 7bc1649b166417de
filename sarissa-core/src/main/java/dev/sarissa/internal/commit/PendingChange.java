package dev.sarissa.internal.commit;

import dev.sarissa.CommitUnknownException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.NotFoundException;
import dev.sarissa.internal.commit.Draft.IdRange;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootId;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A change on its way through the commit loop. Its caller and the group's leader use it in turn, never at once. */
final class PendingChange {
    /** How often a large change is sent back to its caller before the leader holds up the group for it. */
    private static final int REDRAFTS_MAX = 2;

    final Change change;
    final ChangeKey key;
    final String author;
    /** Whether it is another writer's, from a commit ticket. That writer hears nothing of a failure here. */
    final boolean isGuest;

    IdRange reserved = IdRange.NONE;

    /** Is set from the moment that another writer may land the change. */
    @Nullable
    Offer offer;

    /** Whether the root of the current attempt leaves no way for another writer to land it. */
    boolean isOfferOver;

    /** The last root that was seen to lack its key. */
    @Nullable
    Root absentFrom;

    /** The change as last applied. */
    @Nullable
    Rebase draft;

    long draftMillis;
    int redrafts;

    /** When a root that holds the change was first sent with an unclear result; 0 if none was. */
    long inDoubtSinceMillis;

    /** The roots that were sent with the change, by version. */
    final Map<Long, Sent> sent = new HashMap<>();

    /** What the current attempt makes of the change. With neither of them, its caller has to draft it again. */
    @Nullable
    Outcome outcome;

    @Nullable
    RuntimeException failure;

    /** Whether the leader is done with it. The committer's lock guards this. */
    boolean settled;

    record Sent(RootId id, long timeMillis) {}

    PendingChange(Change change, ChangeKey key, String author) {
        this(change, key, author, false);
    }

    private PendingChange(Change change, ChangeKey key, String author, boolean isGuest) {
        this.change = change;
        this.key = key;
        this.author = author;
        this.isGuest = isGuest;
    }

    static PendingChange guest(Change change, ChangeKey key, String author, Offer offer) {
        PendingChange guest = new PendingChange(change, key, author, true);
        guest.offer = offer;
        return guest;
    }

    /** Does the change's reading where it holds up no other change. */
    void draftAhead(TableStorage storage, Root base) {
        try {
            if (key.outcomeIn(base.state(), change.operation()).isEmpty()) {
                absentFrom = base;
                draftOn(storage, base.state());
            }
        } catch (RuntimeException e) {
            draft = null; // The base may be stale. The leader applies the change again, and has the last word.
        }
    }

    boolean isLarge() {
        return draft != null && draft.isLarge();
    }

    /** A writer of an earlier release could misread the change, unless the table's features already shut it out. */
    boolean isWorthOffering() {
        return draft != null
                && !draft.isLarge()
                && !draft.changesNothing()
                && absentFrom != null
                && absentFrom.features().equals(absentFrom.features().upgraded());
    }

    /** Its result, if the offer has been taken in a state. */
    Optional<Outcome> takenIn(State state) {
        Offer made = offer;
        return made == null
                ? Optional.empty()
                : key.records(state)
                        .filter(record -> record.offer() == made.mark())
                        .findFirst()
                        .map(record -> new Outcome(record.version(), record.effect()));
    }

    private Rebase draftOn(TableStorage storage, State state) {
        long start = storage.environment().nowMillis();
        draft = null;
        Rebase applied = new Draft(storage, state, reserved).apply(change);
        draft = applied;
        draftMillis = storage.environment().nowMillis() - start;
        return applied;
    }

    /** The change applied to {@code state}, or null if that is too much work to do while the group waits. */
    @Nullable
    Rebase applyTo(TableStorage storage, State state) {
        Rebase last = draft;
        Rebase moved = last == null ? null : tryRebase(last, state);
        if (moved != null) {
            draft = moved;
            return moved;
        }
        return isLarge() && (isGuest || !needsTicket()) ? null : draftOn(storage, state);
    }

    private static @Nullable Rebase tryRebase(Rebase last, State state) {
        try {
            return last.onto(state);
        } catch (CorruptTableException e) {
            return null; // Cleanup may have swept the old base. Real damage shows again on the new one.
        }
    }

    boolean missedAFile() {
        return failure instanceof CorruptTableException
                || (failure != null && failure.getCause() instanceof CorruptTableException);
    }

    /** Whether it must be settled in the commit loop, and may not go back to its caller. */
    boolean needsTicket() {
        return redrafts >= REDRAFTS_MAX || offer != null;
    }

    void fail(RuntimeException cause) {
        outcome = null;
        boolean mayLand = inDoubtSinceMillis != 0 || (offer != null && !isOfferOver);
        failure = !mayLand || cause instanceof NotFoundException ? cause : unknown(cause.getMessage(), cause);
    }

    CommitUnknownException unknown(@Nullable String reason, @Nullable Throwable cause) {
        return new CommitUnknownException(
                "It is not known whether the %s was committed. %s Repeat it with the key '%s', and it applies exactly once."
                        .formatted(change.operation().label(), reason, key.text()),
                key.text(),
                cause);
    }
}
