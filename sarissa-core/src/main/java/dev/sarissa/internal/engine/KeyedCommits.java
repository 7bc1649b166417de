package dev.sarissa.internal.engine;

import dev.sarissa.Commit;
import dev.sarissa.NewFragment;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.Append;
import dev.sarissa.internal.write.WrittenFragment;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Commits a handle's changes, each at most once.
 *
 * @param key the caller's, if there is one
 */
record KeyedCommits(TableContext context, @Nullable ChangeKey key) {
    /** The caller's key, or else a new one. */
    ChangeKey nextKey() {
        return key == null ? ChangeKey.random(context.environment()) : key;
    }

    /** Prepares a change and commits it, unless the caller's key shows that it has been done. */
    Commit commit(Operation operation, Supplier<Change> prepare) {
        return once(operation, keys -> context.committer().commit(prepare.get(), keys.get()));
    }

    /** The same for work that commits by itself, perhaps after several tries. */
    Commit once(Operation operation, Function<Supplier<ChangeKey>, Outcome> work) {
        Outcome outcome = outcome(operation, work);
        boolean assigns =
                operation == Operation.UPDATE || operation == Operation.MERGE || operation == Operation.RESTORE_COLUMNS;
        return new Commit(
                outcome.version(),
                outcome.effect().rows(),
                assigns ? outcome.effect().count() : 0,
                outcome.repeated());
    }

    Outcome outcome(Operation operation, Function<Supplier<ChangeKey>, Outcome> work) {
        Optional<Outcome> earlier = key == null
                ? Optional.empty()
                : key.outcomeIn(context.log().latest().state(), operation);
        return earlier.orElseGet(() -> work.apply(this::nextKey));
    }

    /** Without a caller's key, the fragments' own ids make one, whatever their order. */
    Commit commitWritten(Operation operation, Collection<NewFragment> handles) {
        List<WrittenFragment> fragments = WrittenFragment.of(context, handles);
        if (fragments.isEmpty()) {
            return commit(
                    operation,
                    () -> WrittenFragment.change(
                            operation,
                            fragments,
                            context.log().latest().header().epoch()));
        }
        ObjectId combined = fragments.stream()
                .map(WrittenFragment::id)
                .reduce((a, b) -> new ObjectId(Math.min(a.high(), b.high()), a.low() + b.low()))
                .orElseThrow();
        Append rows = WrittenFragment.change(operation, fragments, 0);
        // An overwrite begins an epoch, which refuses every fragment that was written before.
        Change change = operation == Operation.APPEND ? rows.claiming(key == null && fragments.size() == 1) : rows;
        return context.committer()
                .commit(change, key == null ? ChangeKey.generated(combined) : key)
                .toCommit();
    }
}
