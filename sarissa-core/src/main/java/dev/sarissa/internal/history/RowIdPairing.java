package dev.sarissa.internal.history;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.computed.CellReads;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.lineage.Kin;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Pairs two versions with a restore, an overwrite or the retention floor between them. Neither then knows how its fragments relate to the other's, so
 * a fragment that both have pairs with itself, and the rest pair by their row ids. It holds a few bitmaps for each compacted fragment
 * that only one of them has.
 */
final class RowIdPairing implements Pairing {
    private final Side earlier;
    private final Side later;

    /** Rows of a fragment that were born in one fragment, in their order there. Their offsets at birth are the placement's file rows. */
    private record Cohort(long birthId, Placement placement) {}

    RowIdPairing(TableContext table, RootContent earlier, RootContent later) {
        this.earlier = new Side(table, earlier, later);
        this.later = new Side(table, later, earlier);
    }

    @Override
    public TouchedFragments touched(Collection<Integer> fieldIds) {
        TouchedFragments touched = TouchedFragments.between(
                later.content.storage(),
                earlier.content.root().state(),
                later.content.root().state(),
                fieldIds);
        if (fieldIds.stream().anyMatch(this::isBackFromDrop)) {
            later.content.fragmentsFrom(0).forEach(entry -> touched.grown().add((int) entry.key()));
        }
        return touched;
    }

    /** The fragments' entries are the same with and without such a column. */
    private boolean isBackFromDrop(int fieldId) {
        return fieldId < earlier.content.header().nextFieldId()
                && earlier.content.schema().find(fieldId) == null;
    }

    @Override
    public Descent descent(long fragmentId, Fragment fragment, Collection<Integer> fieldIds) {
        Descent descent = new Descent(later.kinIn(earlier, fragmentId, fragment), new HashMap<>());
        Fragment same = earlier.content.fragment(fragmentId);
        RoaringBitmap inherited = descent.inherited();
        for (int fieldId : fieldIds) {
            descent.written()
                    .put(
                            fieldId,
                            same == null || isBackFromDrop(fieldId)
                                    ? inherited
                                    : RoaringBitmap.and(
                                            inherited,
                                            differing(
                                                    earlier.content.layers(fieldId, fragmentId, same),
                                                    later.content.layers(fieldId, fragmentId, fragment))));
        }
        return descent;
    }

    /** The rows of the layers that lie above those which the two lists share. */
    private RoaringBitmap differing(List<Values> first, List<Values> second) {
        int shared = 0;
        while (shared < Math.min(first.size(), second.size()) && sameCells(first.get(shared), second.get(shared))) {
            shared++;
        }
        return RoaringBitmap.or(
                Stream.concat(first.stream().skip(shared), second.stream().skip(shared))
                        .map(layer -> later.content.storage().load(layer.rows()))
                        .iterator());
    }

    private static boolean sameCells(Values a, Values b) {
        return a.column().file().id().equals(b.column().file().id())
                && a.column().position() == b.column().position()
                && a.rows().equals(b.rows())
                && a.fileRows().equals(b.fileRows());
    }

    @Override
    public RoaringBitmap lost(long fragmentId, Fragment fragment) {
        RoaringBitmap lost = fragment.live(earlier.content.storage());
        earlier.kinIn(later, fragmentId, fragment).forEach(kept -> lost.andNot(kept.rows()));
        return lost;
    }

    /** Where the later version has some rows of the earlier one. */
    synchronized Stream<Placement> whereabouts(Placement rows) {
        long id = rows.fragmentId();
        return earlier.kinIn(later, id, requireNonNull(earlier.content.fragment(id))).stream()
                .map(kin -> {
                    RoaringBitmap kept = RoaringBitmap.and(rows.rows(), kin.rows());
                    return new Placement(kin.earlierId(), kin.placement().fileRowsOf(kept), rows.fileRowsOf(kept));
                });
    }

    /** One of the two versions. */
    private static final class Side {
        private final RootContent content;
        private final RootContent other;
        private final CellReads reads;
        private @Nullable Map<Long, List<Cohort>> compacted;

        Side(TableContext table, RootContent content, RootContent other) {
            this.content = content;
            this.other = other;
            reads = new CellReads(content, table.reader());
        }

        /** Where the live rows of one of its fragments are on the other side. */
        List<Kin> kinIn(Side opposite, long fragmentId, Fragment fragment) {
            Fragment same = other.fragment(fragmentId);
            if (same != null) {
                RoaringBitmap both = RoaringBitmap.and(fragment.live(content.storage()), same.live(content.storage()));
                return both.isEmpty() ? List.of() : List.of(new Kin(fragmentId, new Placement(fragmentId, both, both)));
            }
            List<Kin> kin = new ArrayList<>();
            for (Cohort own : cohorts(fragmentId, fragment)) {
                for (Cohort theirs : opposite.bornIn(own.birthId())) {
                    RoaringBitmap both = RoaringBitmap.and(
                            own.placement().fileRows(), theirs.placement().fileRows());
                    if (!both.isEmpty()) {
                        kin.add(new Kin(
                                theirs.placement().fragmentId(),
                                new Placement(
                                        fragmentId,
                                        own.placement().rowsOf(both),
                                        theirs.placement().rowsOf(both))));
                    }
                }
            }
            return kin;
        }

        /** Its rows that were born in a fragment, other than those in compacted fragments that both sides have. */
        private List<Cohort> bornIn(long birthId) {
            Fragment unmoved = content.fragment(birthId);
            if (unmoved != null) {
                return cohorts(birthId, unmoved);
            }
            if (compacted == null) {
                compacted = other.fragments()
                        .diff(content.fragments())
                        .filter(entry -> entry.before() == null && hasMovedRows(requireNonNull(entry.after())))
                        .flatMap(entry -> cohorts(entry.key(), requireNonNull(entry.after())).stream())
                        .collect(Collectors.groupingBy(Cohort::birthId));
            }
            return compacted.getOrDefault(birthId, List.of());
        }

        private static boolean hasMovedRows(Fragment fragment) {
            return fragment.birthColumn(Column.ROW_ID.id()) != null;
        }

        private List<Cohort> cohorts(long fragmentId, Fragment fragment) {
            RoaringBitmap live = fragment.live(content.storage());
            if (!hasMovedRows(fragment) || live.isEmpty()) {
                return List.of(new Cohort(fragmentId, new Placement(fragmentId, live, live)));
            }
            long[] ids = reads.rowIds(fragmentId, fragment, live);
            List<Cohort> cohorts = new ArrayList<>();
            IntIterator rows = live.getIntIterator();
            for (int i = 0; i < ids.length; i++) {
                if (i == 0 || Fragment.idOf(ids[i]) != Fragment.idOf(ids[i - 1]) || ids[i] < ids[i - 1]) {
                    cohorts.add(new Cohort(
                            Fragment.idOf(ids[i]),
                            new Placement(fragmentId, new RoaringBitmap(), new RoaringBitmap())));
                }
                Placement last = cohorts.get(cohorts.size() - 1).placement();
                last.rows().add(rows.next());
                last.fileRows().add(Fragment.offsetOf(ids[i]));
            }
            for (Cohort cohort : cohorts) {
                cohort.placement().rows().runOptimize();
                cohort.placement().fileRows().runOptimize();
            }
            return cohorts;
        }
    }
}
