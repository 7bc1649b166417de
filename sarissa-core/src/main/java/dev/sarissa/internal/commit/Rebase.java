package dev.sarissa.internal.commit;

import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.Config;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.metadata.tree.TreeShape;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A change as applied to one state. If a later state is the same in all that the change touched, the two are merged,
 * and the nodes that the change wrote are used as they are.
 */
record Rebase(TableStorage storage, State base, State result, Effect effect, Footprint footprint) {

    boolean changesNothing() {
        return result.equals(base);
    }

    boolean isLarge() {
        return footprint.isLarge();
    }

    /** The fragment ids that it took from the table's counter. */
    long idsTaken() {
        return result.nextFragmentId() - base.nextFragmentId();
    }

    /** The same change applied to {@code current}, or null if it has to be applied anew. */
    @Nullable
    Rebase onto(State current) {
        if (current.equals(base)) {
            return this;
        }
        if (footprint.everything
                || !current.header().equals(base.header())
                || ((idsTaken() > 0 || (footprint.appends && !isLarge()))
                        && current.nextFragmentId() != base.nextFragmentId())
                || !footprint.jobs.stream()
                        .allMatch(key -> Objects.equals(
                                base.jobs().get(key), current.jobs().get(key)))
                || !sameWhereTouched(base.fragments(), current.fragments(), 0)
                || !columnsAllow(current)
                || !claimsAllow(current)) {
            return null;
        }
        Config config = base.header().config();
        State merged = new State(
                result.header(),
                current.nextFragmentId() + idsTaken(),
                Math.max(current.maxStamp(), result.maxStamp()),
                merge(State::fragments, current, config.fragmentShape()),
                merge(State::columns, current, config.minorShape()),
                merge(State::rewrites, current, config.minorShape()),
                merge(State::jobs, current, config.minorShape()),
                current.tags(),
                merge(State::keys, current, config.minorShape()));
        return new Rebase(storage, current, merged, effect, footprint);
    }

    /** Nobody else may have written where the change has {@linkplain Draft#claim claimed} a file. */
    private boolean claimsAllow(State current) {
        return footprint.unclaimedSlots.stream()
                        .allMatch(slot -> Objects.equals(
                                base.keys().get(slot), current.keys().get(slot)))
                && (result.keys().equals(base.keys())
                        || base.keys()
                                .diff(current.keys())
                                .allMatch(other -> Objects.equals(
                                        other.before(), result.keys().get(other.key()))));
    }

    /** A column that the change wrote must be as it was, since its stamps follow the column's version. */
    private boolean columnsAllow(State current) {
        Stream<Integer> fields = footprint.allFields
                ? base.columns().diff(current.columns()).map(difference -> (int) difference.key())
                : footprint.fields.stream();
        return fields.allMatch(fieldId -> {
            ColumnPointer before = base.columns().get(fieldId);
            ColumnPointer now = current.columns().get(fieldId);
            return Objects.equals(before, now)
                    || (Objects.equals(before, result.columns().get(fieldId))
                            && !footprint.searchedFields.contains(fieldId)
                            && sameWhereTouched(
                                    storage.manifest(before), storage.manifest(now), ColumnPointer.SLOT_BITS)
                            && sameWhereTouched(storage.marks(before), storage.marks(now), 0));
        });
    }

    /** A small change looks at its own fragments, and a large one at what the others changed. */
    private <V> boolean sameWhereTouched(Tree<V> before, Tree<V> now, int slotBits) {
        if (isLarge()) {
            return before.diff(now).noneMatch(other -> footprint.fragments.contains((int) (other.key() >>> slotBits)));
        }
        return before.equals(now)
                || footprint.fragments.stream().allMatch(id -> {
                    long first = Integer.toUnsignedLong(id) << slotBits;
                    long last = first | ((1L << slotBits) - 1);
                    return before.range(first, last).equals(now.range(first, last));
                });
    }

    /** Replays the smaller side's edits on the other side's tree. The two touch different keys. */
    private <V> Tree<V> merge(Function<State, Tree<V>> tree, State current, TreeShape shape) {
        Tree<V> before = tree.apply(base);
        Tree<V> ours = tree.apply(result);
        Tree<V> theirs = tree.apply(current);
        if (ours.equals(before) || theirs.equals(before)) {
            return ours.equals(before) ? theirs : ours;
        }
        Supplier<ObjectId> ids =
                storage.ids(ObjectId.NO_OWNER, current.header().retention().cutoffMillis());
        TreeWriter<V> writer = new TreeWriter<>(isLarge() ? ours : theirs, shape, ids);
        before.diff(isLarge() ? theirs : ours).forEach(edit -> writer.set(edit.key(), edit.after()));
        return writer.tree();
    }
}
