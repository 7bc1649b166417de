package dev.sarissa.internal.history;

import dev.sarissa.Version;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The fragments whose entries differ between two versions. Trees share what is the same, so finding them costs what differs.
 *
 * @param grown those that have another entry in the second version, or other patches or marks. It may lack some of them
 * @param shrunk those of the first version that are gone from the second, or have other deletions there
 */
public record TouchedFragments(RoaringBitmap grown, RoaringBitmap shrunk) {
    /** So few versions are looked at one by one, to leave out those that changed no row. */
    private static final int WALKED_VERSIONS_MAX = 16;

    private TouchedFragments() {
        this(new RoaringBitmap(), new RoaringBitmap());
    }

    /** Compares any two states of a table, in their fragments and in some columns. */
    public static TouchedFragments between(
            TableStorage storage, State first, State second, Collection<Integer> fieldIds) {
        TouchedFragments touched = new TouchedFragments();
        touched.add(storage, first, second, fieldIds);
        return touched;
    }

    /**
     * The fragments that were touched between two versions of one epoch, at whatever version in between that was. A compaction
     * touches all that it rewrites, and changes no row. So the versions that only compacted are found by bisection, and left out.
     */
    static TouchedFragments byChanges(TableContext table, Root earlier, Root later, Collection<Integer> fieldIds) {
        TouchedFragments touched = new TouchedFragments();
        touched.addChanges(table, earlier, later, fieldIds);
        return touched;
    }

    private void addChanges(TableContext table, Root from, Root to, Collection<Integer> fieldIds) {
        long versions = to.version() - from.version();
        if (versions == 0
                || (versions == 1
                        && to.changes().stream().map(Version.Change::operation).allMatch(Operation::keepsRows))) {
            return;
        }
        boolean maintained = from.header().rewrites() != to.header().rewrites()
                || from.retention().cleanups() != to.retention().cleanups();
        Optional<Root> middle = versions > 1 && (maintained || versions <= WALKED_VERSIONS_MAX)
                ? retained(
                        table,
                        Math.max(
                                from.version() + versions / 2,
                                table.log().known().retention().floor()),
                        to)
                : Optional.empty();
        if (middle.isPresent()) {
            addChanges(table, from, middle.get(), fieldIds);
            addChanges(table, middle.get(), to, fieldIds);
        } else {
            add(table.storage(), from.state(), to.state(), fieldIds);
        }
    }

    private static Optional<Root> retained(TableContext table, long version, Root before) {
        return version < before.version()
                ? table.storage().findRoot(version).filter(table.log()::isAboveFloor)
                : Optional.empty();
    }

    private void add(TableStorage storage, State first, State second, Collection<Integer> fieldIds) {
        first.fragments().diff(second.fragments()).forEach(entry -> {
            Fragment before = entry.before();
            Fragment after = entry.after();
            if (after != null) {
                grown.add((int) entry.key());
            }
            if (before != null && (after == null || !before.deleted().equals(after.deleted()))) {
                shrunk.add((int) entry.key());
            }
        });
        for (int fieldId : first.columns().equals(second.columns()) ? List.<Integer>of() : fieldIds) {
            ColumnPointer before = first.columns().get(fieldId);
            ColumnPointer after = second.columns().get(fieldId);
            if (!Objects.equals(before, after)) {
                storage.manifest(before)
                        .diff(storage.manifest(after))
                        .forEach(patch -> grown.add((int) ColumnPointer.fragmentId(patch.key())));
                storage.marks(before).diff(storage.marks(after)).forEach(marks -> grown.add((int) marks.key()));
            }
        }
    }

    /** Those of some ids that a version has, with their entries, in order. */
    public static Stream<Entry<Fragment>> in(Content content, RoaringBitmap fragmentIds) {
        return ids(fragmentIds)
                .flatMap(id -> Stream.ofNullable(content.fragment(id)).map(fragment -> new Entry<>(id, fragment)));
    }

    static Stream<Long> ids(RoaringBitmap fragmentIds) {
        return fragmentIds.stream().mapToObj(Integer::toUnsignedLong);
    }
}
