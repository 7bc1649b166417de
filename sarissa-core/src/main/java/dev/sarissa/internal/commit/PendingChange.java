package dev.sarissa.internal.commit;

import dev.sarissa.CommitUnknownException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.NotFoundException;
import dev.sarissa.internal.commit.Draft.IdRange;
import dev.sarissa.internal.metadata.RootId;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A change on its way through the commit loop. Its caller and the group's leader use it in turn, never at once. */
final class PendingChange {
    /** How often a large change is sent back to its caller before the leader holds up the group for it. */
    private static final int REDRAFTS_MAX = 2;

    final Change change;
    final ChangeKey key;
    IdRange reserved = IdRange.NONE;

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

    PendingChange(Change change, ChangeKey key) {
        this.change = change;
        this.key = key;
    }

    Rebase draftOn(TableStorage storage, State state) {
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
        return last != null && last.isLarge() && !needsTicket() ? null : draftOn(storage, state);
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

    boolean needsTicket() {
        return redrafts >= REDRAFTS_MAX;
    }

    void fail(RuntimeException cause) {
        outcome = null;
        failure = inDoubtSinceMillis == 0 || cause instanceof NotFoundException
                ? cause
                : unknown(cause.getMessage(), cause);
    }

    CommitUnknownException unknown(@Nullable String reason, @Nullable Throwable cause) {
        return new CommitUnknownException(
                "It is not known whether the %s was committed. %s Repeat it with the key '%s', and it applies exactly once."
                        .formatted(change.operation().label(), reason, key.text()),
                key.text(),
                cause);
    }
}
