package dev.sarissa.internal.commit;

import static java.util.Objects.requireNonNull;

import dev.sarissa.CorruptTableException;
import dev.sarissa.NotFoundException;
import dev.sarissa.SarissaException;
import dev.sarissa.internal.metadata.CoordinatorConfig;
import dev.sarissa.internal.metadata.Identity;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.tree.NodeBatch;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.spi.PutResult;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's roots, numbered without gaps from the retention floor to the latest.
 *
 * <p>A root's presence or absence alone proves nothing:
 *
 * <ol>
 *   <li>A writer reads version 7, and stalls.
 *   <li>Others commit up to version 20, and a cleanup deletes the roots below that.
 *   <li>The writer finds no version 8, and its put of one succeeds.
 * </ol>
 *
 * <p>But cleanup writes a marker of its floor before it deletes a root. So whoever has read or put a root lists the markers
 * afterwards. If the floor has not passed that number, it was never deleted, and what was seen of it is the truth.
 */
public final class RootLog {
    /** A coordinator's versions are mirrored side by side, but none while one this far below it is missing. */
    static final int MIRROR_LAG_MAX = 256;

    private static final int LOOKUPS_MAX = 20;
    private static final int HISTORY_PAGE = 16;

    private final TableStorage storage;
    private final Layout layout;
    private final AtomicReference<@Nullable Root> head = new AtomicReference<>();
    private volatile Markers lastMarkers = new Markers(1, List.of());

    public RootLog(TableStorage storage) {
        this.storage = storage;
        layout = storage.layout();
    }

    /** The newest root that this session has seen, which other processes may have passed. */
    public Root known() {
        Root known = head.get();
        return known == null ? latest() : known;
    }

    /** A root that was the latest at some moment during the call. */
    public Root latest() {
        Root known = head.get();
        Optional<Root> found = known == null ? newestListed() : newestAfter(known);
        for (int lookups = 1; lookups < LOOKUPS_MAX; lookups++) {
            long floor = markers().floor();
            if (found.isPresent() && found.get().version() >= floor) {
                return advance(found.get());
            }
            found = newestListed();
        }
        throw new CorruptTableException("The table at %s has no root under %s/. Restore its metadata from a backup."
                .formatted(storage.location(), layout.versions()));
    }

    /** Takes in the root after the known one, if there is one, and lists the markers. */
    void step() {
        Optional<Root> next = storage.findRoot(known().version() + 1);
        long floor = markers().floor();
        next.filter(root -> root.version() >= floor).ifPresent(this::advance);
    }

    private Optional<Root> newestAfter(Root known) {
        if (!exists(known.version() + 1)) {
            return Optional.of(known);
        }
        return exists(known.version() + 2) ? newestListed() : storage.findRoot(known.version() + 1);
    }

    private boolean exists(long version) {
        return storage.store().size(layout.root(version)).isPresent();
    }

    private Optional<Root> newestListed() {
        return listNewest().flatMap(listing -> {
            long[] gaps = gaps(listing);
            return gaps.length == 0 ? Optional.of(listing.highest()) : storage.findRoot(gaps[0] - 1);
        });
    }

    /** The highest stored root, and the numbers in its group. */
    private record Listing(Root highest, Set<Long> group) {}

    private Optional<Listing> listNewest() {
        // The group that is likely to be the highest is listed at once, and waited for only if it is.
        Root known = head.get();
        long likely = known == null ? 0 : known.version() / Layout.VERSIONS_PER_GROUP;
        CompletableFuture<long[]> early = storage.store().isDistant()
                ? CompletableFuture.supplyAsync(
                        () -> numbers(layout.group(likely)),
                        storage.environment().executor())
                : null;
        long[] groups = numbers(layout.versions());
        for (int i = groups.length - 1; i >= 0; i--) {
            long[] versions =
                    early != null && groups[i] == likely ? Parallel.join(early) : numbers(layout.group(groups[i]));
            if (versions.length > 0) {
                return storage.findRoot(versions[versions.length - 1])
                        .map(root -> new Listing(root, root.coordinator() == null ? Set.of() : boxed(versions)));
            }
        }
        return Optional.empty();
    }

    private static Set<Long> boxed(long[] numbers) {
        return Arrays.stream(numbers).boxed().collect(Collectors.toSet());
    }

    /** The versions that a coordinator has ratified and the store still lacks. No root above one of them counts yet. */
    private long[] gaps(Listing listing) {
        Root highest = listing.highest();
        CoordinatorConfig config = highest.coordinator();
        if (config == null) {
            return new long[0];
        }
        long from = 1
                + Math.max(
                        highest.version() - MIRROR_LAG_MAX,
                        Math.max(config.since(), highest.retention().floor()));
        long group = from / Layout.VERSIONS_PER_GROUP;
        Set<Long> before =
                group < highest.version() / Layout.VERSIONS_PER_GROUP ? boxed(numbers(layout.group(group))) : Set.of();
        return LongStream.range(from, highest.version())
                .filter(version -> !listing.group().contains(version) && !before.contains(version))
                .toArray();
    }

    /**
     * Repeats the version before each one that no coordinator will ever mirror, and returns the latest. Nobody saw those
     * versions, and the roots above them hold their changes.
     */
    Root fillGaps() {
        for (long gap : listNewest().map(this::gaps).orElse(new long[0])) {
            Root before = read(gap - 1);
            Root filler =
                    new Root(gap, before.nonce(), before.timeMillis(), List.of(), before.features(), before.state());
            ConditionalPut.sendIfPossible(
                    storage.store(), storage.environment(), layout.root(gap), storage.seal(filler));
        }
        return latest();
    }

    /** The numbers of the stored roots below {@code limit}, in order. */
    public LongStream storedBelow(long limit) {
        return Arrays.stream(numbers(layout.versions()))
                .takeWhile(group -> group <= limit / Layout.VERSIONS_PER_GROUP)
                .flatMap(group -> Arrays.stream(numbers(layout.group(group))))
                .filter(version -> version < limit);
    }

    private long[] numbers(String directory) {
        try (Stream<String> names = storage.store().list(directory)) {
            return names.mapToLong(name -> Layout.number(name).orElse(-1))
                    .filter(number -> number >= 0)
                    .sorted()
                    .toArray();
        }
    }

    /** Notes a root that is in the store, as all before it are. */
    Root advance(Root root) {
        return requireNonNull(
                head.updateAndGet(known -> known == null || known.version() < root.version() ? root : known));
    }

    /** The floor that the markers show, which may lag behind the latest root's. */
    public long markedFloor() {
        return markers().floor();
    }

    /** Whether cleanup has never freed the number of a root that was read before the call. */
    public boolean isAboveFloor(Root root) {
        return root.version() >= markers().floor();
    }

    /** The retained roots, newest first. It ends early if cleanup expires the rest meanwhile. */
    public Stream<Root> history() {
        Root latest = latest();
        long floor = latest.retention().floor();
        Stream<Optional<Root>> earlier = LongStream.iterate(
                        latest.version() - 1, first -> first >= floor, first -> first - HISTORY_PAGE)
                .boxed()
                .flatMap(first -> readDown(first, Math.max(floor, first - HISTORY_PAGE + 1)));
        return Stream.concat(
                Stream.of(latest), earlier.takeWhile(Optional::isPresent).flatMap(Optional::stream));
    }

    /** Is empty for each version that has expired. */
    private Stream<Optional<Root>> readDown(long first, long last) {
        List<Long> versions = LongStream.iterate(first, version -> version >= last, version -> version - 1)
                .boxed()
                .toList();
        List<Optional<Root>> roots = Parallel.map(storage.environment().executor(), versions, storage::findRoot);
        long floor = markers().floor();
        return versions.stream()
                .map(version -> version < floor
                        ? Optional.empty()
                        : Optional.of(roots.get((int) (first - version))
                                .orElseThrow(() -> storage.objects().missing(layout.root(version)))));
    }

    /** A root that the caller knows to be retained. */
    public Root read(long version) {
        Root known = head.get();
        if (known != null && known.version() == version) {
            return known;
        }
        return storage.findRoot(version).orElseThrow(() -> storage.objects().missing(layout.root(version)));
    }

    /** The newest retained root at or before a time, if there is one. Times are judged {@linkplain Root#timeBy by a clock}. */
    public Optional<Root> asOf(Root latest, long timeMillis, long nowMillis) {
        // Among the roots that a fast clock has dated, a writer's own clock is believed only if it has not gone back.
        long trustedMillis = latest.isAheadOf(nowMillis)
                ? newest(latest, root -> !root.isAheadOf(nowMillis), root -> false)
                        .map(Root::timeMillis)
                        .orElse(0L)
                : 0;
        Predicate<Root> isSlow = root -> root.isAheadOf(nowMillis) && root.timeBy(nowMillis) < trustedMillis;
        return newest(
                latest,
                root -> !isSlow.test(root) && root.timeBy(nowMillis) <= timeMillis,
                isSlow.or(root -> root.isUndated(nowMillis)));
    }

    private Optional<Root> newest(Root latest, Predicate<Root> isOldEnough, Predicate<Root> isUndated) {
        if (isOldEnough.test(latest)) {
            return Optional.of(latest);
        }
        Root best = null;
        for (long low = latest.retention().floor(), high = latest.version() - 1; low <= high; ) {
            long middle = (low + high) >>> 1;
            Root root = read(middle);
            // One root of unknown age would hide all after it, so a later one stands in for it.
            for (long step = 1; !isOldEnough.test(root) && isUndated.test(root) && middle + step <= high; step *= 2) {
                root = read(middle + step);
            }
            if (isOldEnough.test(root)) {
                best = root;
                low = root.version() + 1;
            } else {
                high = middle - 1;
            }
        }
        return Optional.ofNullable(best);
    }

    /** Makes a root's nodes durable, and sends it. If it throws, the root is not stored and never will be. */
    PutResult send(Root root) {
        Environment environment = storage.environment();
        String path = layout.root(root.version());
        NodeBatch nodes = root.state().unwritten();
        return nodes.isEmpty()
                ? ConditionalPut.send(storage.store(), environment, path, storage.seal(root))
                : ConditionalPut.sendAfter(
                        () -> nodes.write(environment.executor()),
                        storage.store(),
                        environment,
                        path,
                        storage.seal(root));
    }

    /**
     * Whether a root that was created is the latest. If not, it may only have refilled a number that cleanup had freed,
     * and the keys of the latest version tell.
     */
    boolean confirm(Root created) {
        boolean landed = isAboveFloor(created);
        if (landed) {
            advance(created);
        }
        return landed;
    }

    /** Must be called before any root below {@code floor} is deleted. */
    public void markFloor(long floor) {
        storage.objects().writeMarker(floorPath(floor));
        // The one before stays too, so that a listing which races this call sees at least one of them.
        storage.store()
                .delete(Markers.floors(storage.objects().names(layout.markers()))
                        .boxed()
                        .sorted(Comparator.reverseOrder())
                        .skip(2)
                        .map(this::floorPath)
                        .toList());
    }

    private String floorPath(long floor) {
        return layout.markers() + "/" + Markers.FLOOR_PREFIX + floor;
    }

    String path(Markers.Ticket ticket) {
        return layout.markers() + "/" + ticket.name();
    }

    /** Deletes the tickets that carry changes, since those hold bounds of values. Their writers, if they live, queue again. */
    public void removeOfferedChanges() {
        storage.store()
                .delete(markers().tickets().stream()
                        .filter(Markers.Ticket::hasChanges)
                        .map(this::path)
                        .toList());
    }

    Markers markers() {
        Markers markers =
                Markers.parse(storage.objects().names(layout.markers())).orElseThrow(this::gone);
        lastMarkers = markers;
        return markers;
    }

    Markers lastMarkers() {
        return lastMarkers;
    }

    private SarissaException gone() {
        if (Identity.read(storage.store()).equals(Optional.of(layout.tableId()))) {
            return new CorruptTableException(
                    "The table at %s has no floor marker under %s/. Finish dropping it, or restore its metadata from a backup."
                            .formatted(storage.location(), layout.markers()));
        }
        return new NotFoundException("The table at %s has been dropped. If another was made there, open that one."
                .formatted(storage.location()));
    }
}
