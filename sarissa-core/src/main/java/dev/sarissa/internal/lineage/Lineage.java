package dev.sarissa.internal.lineage;

import static java.util.Objects.requireNonNull;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Rewrite;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The walk that takes {@link Cargo} through compactions. A fragment's id is above those of all that it was made from, so
 * a walk that goes up by id stops at each fragment once, with everything that reaches it.
 *
 * <p>Whoever has rows of an earlier version calls {@link #follow}, and whoever has a fragment of this one calls {@link
 * #gather}. Neither looks at a fragment that is off the way.
 */
public final class Lineage<T extends Cargo<T>> {
    private final NavigableMap<Long, List<T>> waiting = new TreeMap<>();

    /** Says what happens to the cargo in each fragment that {@link #follow} takes it to. */
    public interface Follower<T> {
        /** In a fragment that a compaction has replaced. Returns what goes on. */
        default List<T> pass(long fragmentId, List<T> cargo) {
            return cargo;
        }

        /** In a fragment of the table. The cargo still has the rows that are deleted there. */
        void arrive(long fragmentId, Fragment fragment, List<T> cargo);

        /** In a fragment that is gone with no successor. Within an epoch and above the floor, only damage does that. */
        default void strand(long fragmentId) {
            throw new CorruptTableException(
                    "Fragment %d is gone and has no forwarding entry. Run verify.".formatted(fragmentId));
        }
    }

    /** Makes what a fragment holds out of what its sources held, and what it has of its own. */
    public interface Gatherer<T> {
        T visit(long fragmentId, List<T> inherited);
    }

    private Lineage() {}

    /**
     * Takes cargo from the fragments that it was made for to those that have its rows in {@code content}.
     *
     * @param starts by ascending fragment id. They are streamed: only cargo that has moved is held
     */
    public static <T extends Cargo<T>> void follow(Content content, Stream<Entry<T>> starts, Follower<T> follower) {
        Lineage<T> walk = new Lineage<>();
        BiConsumer<Long, List<T>> stop = (id, cargo) -> {
            Fragment fragment = content.fragment(id);
            Rewrite successor = fragment == null ? content.successor(id) : null;
            if (fragment != null) {
                follower.arrive(id, fragment, cargo);
            } else if (successor != null) {
                walk.send(follower.pass(id, cargo), hopsFrom(id, successor, content.storage()));
            } else {
                follower.strand(id);
            }
        };
        starts.forEachOrdered(start -> {
            walk.stopBelow(start.key(), stop);
            walk.waitingAt(start.key()).add(start.value());
        });
        walk.stopBelow(Long.MAX_VALUE, stop);
    }

    /**
     * Visits all that a fragment was made from, oldest first, and then the fragment. Returns what that last visit does.
     *
     * @param rewrites the table's count of compactions at some version. The walk goes back no further than that
     */
    public static <T extends Cargo<T>> T gather(Content content, long fragmentId, long rewrites, Gatherer<T> gatherer) {
        if (content.header().rewrites() <= rewrites) {
            return gatherer.visit(fragmentId, List.of());
        }
        Lineage<T> walk = new Lineage<>();
        Map<Long, List<Hop>> exits = new HashMap<>();
        for (Long id = fragmentId; id != null; id = walk.waiting.lowerKey(id)) {
            Rewrite origin = content.origin(id);
            if (origin != null && origin.sequence() > rewrites) {
                for (Hop hop : hopsInto(id, origin, content.storage())) {
                    exits.computeIfAbsent(hop.sourceId(), any -> new ArrayList<>(1))
                            .add(hop);
                    walk.waitingAt(hop.sourceId());
                }
            }
        }
        walk.stopBelow(
                fragmentId,
                (id, inherited) -> walk.send(List.of(gatherer.visit(id, inherited)), requireNonNull(exits.remove(id))));
        return gatherer.visit(fragmentId, walk.waitingAt(fragmentId));
    }

    /**
     * The fragments of {@code content} that have any row of these, which are given by ascending id. It reads no bitmap.
     *
     * @param onStranded runs for each that a restore or an overwrite has taken away
     */
    public static RoaringBitmap descendants(Content content, Stream<Long> fragmentIds, Runnable onStranded) {
        RoaringBitmap found = new RoaringBitmap();
        follow(content, fragmentIds.map(id -> new Entry<>(id, AnyRow.INSTANCE)), new Follower<AnyRow>() {
            @Override
            public List<AnyRow> pass(long fragmentId, List<AnyRow> cargo) {
                return List.of(AnyRow.INSTANCE);
            }

            @Override
            public void arrive(long fragmentId, Fragment fragment, List<AnyRow> cargo) {
                found.add((int) fragmentId);
            }

            @Override
            public void strand(long fragmentId) {
                onStranded.run();
            }
        });
        return found;
    }

    /** The fragments that one was made from at any remove, and that one. {@code rewrites} is as in {@link #gather}. */
    public static RoaringBitmap ancestors(Content content, long fragmentId, long rewrites) {
        RoaringBitmap found = new RoaringBitmap();
        Lineage.<AnyRow>gather(content, fragmentId, rewrites, (id, inherited) -> {
            found.add((int) id);
            return AnyRow.INSTANCE;
        });
        return found;
    }

    /** Takes every hop. */
    private enum AnyRow implements Cargo<AnyRow> {
        INSTANCE;

        @Override
        public AnyRow forward(Hop hop) {
            return this;
        }
    }

    private void stopBelow(long fragmentId, BiConsumer<Long, List<T>> stop) {
        while (!waiting.isEmpty() && waiting.firstKey() < fragmentId) {
            Map.Entry<Long, List<T>> next = waiting.pollFirstEntry();
            stop.accept(next.getKey(), next.getValue());
        }
    }

    private void send(List<T> cargo, List<Hop> hops) {
        for (Hop hop : hops) {
            for (T item : cargo) {
                T moved = item.forward(hop);
                if (moved != null) {
                    waitingAt(hop.outputId()).add(moved);
                }
            }
        }
    }

    private List<T> waitingAt(long fragmentId) {
        return waiting.computeIfAbsent(fragmentId, id -> new ArrayList<>(1));
    }

    private static List<Hop> hopsFrom(long sourceId, Rewrite rewrite, TableStorage storage) {
        return Hop.of(storage.rewriteMap(rewrite).stretchesFrom(sourceId), rewrite.firstOutputId(), storage);
    }

    private static List<Hop> hopsInto(long outputId, Rewrite rewrite, TableStorage storage) {
        int output = (int) (outputId - rewrite.firstOutputId());
        return Hop.of(storage.rewriteMap(rewrite).stretchesInto(output), rewrite.firstOutputId(), storage);
    }
}
