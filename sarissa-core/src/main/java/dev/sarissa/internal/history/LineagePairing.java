package dev.sarissa.internal.history;

import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.lineage.Kin;
import dev.sarissa.internal.lineage.Lineage;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Pairs two versions of one epoch, by the row maps and patches that the later one keeps until cleanup expires the earlier.
 *
 * @param seen those of the earlier version
 */
record LineagePairing(TableContext table, RootContent earlier, RootContent later, ReadVersions seen)
        implements Pairing {
    @Override
    public TouchedFragments touched(Collection<Integer> fieldIds) {
        TouchedFragments onTheWay = TouchedFragments.byChanges(table, earlier.root(), later.root(), fieldIds);
        RoaringBitmap shrunk = new RoaringBitmap();
        TouchedFragments.ids(onTheWay.shrunk()).forEach(id -> shrunk.or(Lineage.ancestors(later, id, seen.rewrites())));
        // A fragment with no successor is one whose dead patches a cleanup has swept.
        return new TouchedFragments(
                Lineage.descendants(later, TouchedFragments.ids(onTheWay.grown()), () -> {}), shrunk);
    }

    @Override
    public Descent descent(long fragmentId, Fragment fragment, Collection<Integer> fieldIds) {
        List<Integer> written = fieldIds.stream()
                .filter(id -> later.columnVersion(id) > seen.columnVersion(id))
                .toList();
        return Lineage.<Descent>gather(
                        later, fragmentId, seen.rewrites(), (id, inherited) -> visit(id, inherited, written))
                .within(fragment.live(later.storage()));
    }

    private Descent visit(long fragmentId, List<Descent> inherited, List<Integer> fieldIds) {
        Descent descent = new Descent(new ArrayList<>(), new HashMap<>());
        BiConsumer<Integer, RoaringBitmap> note = (fieldId, rows) -> descent.written()
                .computeIfAbsent(fieldId, id -> new RoaringBitmap())
                .or(rows);
        for (Descent source : inherited) {
            descent.kin().addAll(source.kin());
            source.written().forEach(note);
        }
        Fragment known = inherited.isEmpty() ? earlier.fragment(fragmentId) : null;
        if (known != null) {
            RoaringBitmap live = known.live(earlier.storage());
            descent.kin().add(new Kin(fragmentId, new Placement(fragmentId, live, live)));
        }
        RoaringBitmap rows = descent.inherited();
        for (int fieldId : rows.isEmpty() ? List.<Integer>of() : fieldIds) {
            new CellHistory(later, fieldId, fragmentId)
                    .changesSince(seen.seen(fieldId), rows)
                    .forEach(write -> note.accept(fieldId, write.rows()));
        }
        return descent;
    }

    @Override
    public RoaringBitmap lost(long fragmentId, Fragment fragment) {
        RoaringBitmap live = fragment.live(earlier.storage());
        RoaringBitmap lost = live.clone();
        Lineage.follow(
                later,
                Stream.of(new Entry<>(fragmentId, new Placement(fragmentId, live, live))),
                (id, now, arrivals) -> arrivals.forEach(rows -> lost.andNot(
                        rows.without(later.storage().load(now.deleted())).fileRows())));
        return lost;
    }
}
