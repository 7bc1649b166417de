package dev.sarissa.internal.maintenance.cleanup;

import static java.util.Objects.requireNonNull;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.commit.Expiry;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.job.JobCatalog;
import dev.sarissa.internal.job.JobDefinition;
import dev.sarissa.internal.job.Pin;
import dev.sarissa.internal.job.StagingArea;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.RootId;
import dev.sarissa.internal.metadata.Tag;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What a table keeps at one moment.
 *
 * @param latest read after the jobs were listed. In the other order, a job could publish, finish and be forgotten in between,
 *     and neither this version nor an open job would keep its files
 * @param kept the versions below the floor that tags and open jobs keep, in order
 * @param pins of the open jobs, by their keys
 */
record Retained(
        RootContent latest,
        long floor,
        List<Long> kept,
        List<JobDefinition> openJobs,
        List<JobDefinition> endedJobs,
        Map<Long, Pin> pins) {
    static Retained find(TableContext table) {
        return find(table, new JobCatalog(table.storage()).all(), floor -> floor);
    }

    /** The jobs must have been listed just before the call. */
    static Retained find(TableContext table, List<JobDefinition> jobs, LongUnaryOperator floorFor) {
        RootContent known = table.content(table.log().known());
        Map<Long, Pin> pins = new HashMap<>();
        jobs.stream()
                .filter(job -> job.isOpenIn(known))
                .forEach(job -> pins.put(job.key(), new StagingArea(table.storage(), job).pin()));
        RootContent latest = table.latest();
        Map<Boolean, List<JobDefinition>> byOpen = jobs.stream()
                .collect(Collectors.partitioningBy(job -> pins.containsKey(job.key()) && job.isOpenIn(latest)));
        List<JobDefinition> open = requireNonNull(byOpen.get(true));
        long floor = floorFor.applyAsLong(latest.root().retention().floor());
        pins.replaceAll((key, pin) -> pin.with(latest.job(key)));
        Stream<Long> jobVersions = open.stream()
                .map(job -> requireNonNull(pins.get(job.key())))
                .flatMap(pin -> Stream.of(pin.scopeRoot(), pin.readRoot()))
                .distinct()
                .filter(id -> id.version() < floor && mayBeStored(table, id))
                .map(RootId::version);
        List<Long> kept = Stream.concat(Tag.all(latest.root().state().tags()).map(Tag::version), jobVersions)
                .filter(version -> version < floor)
                .distinct()
                .sorted()
                .toList();
        return new Retained(latest, floor, kept, open, requireNonNull(byOpen.get(false)), pins);
    }

    /** A root that cannot be read is kept, and is reported when it is visited. */
    private static boolean mayBeStored(TableContext table, RootId id) {
        try {
            return table.storage().findRoot(id).isPresent();
        } catch (CorruptTableException e) {
            return true;
        }
    }

    LongStream versions() {
        return LongStream.concat(keptVersions(), unexpired());
    }

    LongStream keptVersions() {
        return kept.stream().mapToLong(Long::longValue);
    }

    LongStream unexpired() {
        return LongStream.rangeClosed(floor, latest.root().version());
    }

    /** The retained versions that an open job reads. */
    List<Long> versionsOf(JobDefinition job) {
        Pin pin = requireNonNull(pins.get(job.key()));
        return Stream.of(pin.scopeRoot(), pin.readRoot())
                .map(RootId::version)
                .filter(version -> version >= floor || kept.contains(version))
                .distinct()
                .toList();
    }

    /** Whether a cleanup may since have deleted some of this. */
    boolean mayHaveLostFiles(Retained now) {
        boolean allHeld = now.kept.containsAll(kept) && now.openJobIds().containsAll(openJobIds());
        return Expiry.since(latest.root().retention())
                .or(Expiry.onceReleased(root -> !allHeld))
                .showsIn(now.latest.root());
    }

    Set<ObjectId> openJobIds() {
        return openJobs.stream().map(JobDefinition::id).collect(Collectors.toSet());
    }

    /** The owners in the ids of the files that open jobs keep. */
    Set<Integer> openOwners() {
        return openJobs.stream().map(job -> job.id().owner()).collect(Collectors.toSet());
    }

    boolean isTagged(long version) {
        return Tag.all(latest.root().state().tags()).anyMatch(tag -> tag.version() == version);
    }
}
