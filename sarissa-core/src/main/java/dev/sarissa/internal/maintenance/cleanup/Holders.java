package dev.sarissa.internal.maintenance.cleanup;

import dev.sarissa.Holder;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.history.TouchedFragments;
import dev.sarissa.internal.interchange.ExportPins;
import dev.sarissa.internal.job.JobDefinition;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.Tag;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Works out how much each tag, export and open job keeps, beyond the files that are needed anyway. */
final class Holders {
    private final TableContext table;
    private final Retained retained;
    private final State base;
    private final Predicate<ObjectId> needed;

    /** All files of {@code base} must be needed. Only what a kept version has beyond it is then looked at. */
    Holders(TableContext table, Retained retained, State base, Predicate<ObjectId> needed) {
        this.table = table;
        this.retained = retained;
        this.base = base;
        this.needed = needed;
    }

    /**
     * Those that keep a version below a limit, or files of their own, largest first.
     *
     * @param counts whether a version is worth naming its holder for, though it has no file to itself
     */
    List<Holder> below(long limit, Predicate<RootContent> counts) {
        List<Holder> holders = new ArrayList<>();
        Map<List<Long>, OptionalLong> known = new HashMap<>();
        Tag.all(retained.latest().root().state().tags())
                .filter(tag -> tag.version() < limit)
                .forEach(tag -> known.computeIfAbsent(
                                List.of(tag.version()), versions -> bytes(versions, needed, counts))
                        .ifPresent(bytes -> holders.add(holder(tag, bytes))));
        Set<Integer> owners = retained.openOwners();
        Map<Integer, Long> owned = owners.isEmpty()
                ? Map.of()
                : FileSweeper.dataBytesByOwner(table.storage(), id -> owners.contains(id.owner()) && !needed.test(id));
        for (JobDefinition job : retained.openJobs()) {
            List<Long> versions = retained.versionsOf(job).stream()
                    .filter(version -> version < limit)
                    .toList();
            OptionalLong pinned =
                    bytes(versions, needed.or(id -> id.owner() == job.id().owner()), counts);
            long own = owned.getOrDefault(job.id().owner(), 0L);
            if (pinned.isPresent() || own > 0) {
                holders.add(new Holder(
                        Holder.Kind.JOB,
                        job.name(),
                        pinned.orElse(0) + own,
                        "The open job '%s' keeps the version that it reads, and the files that it has written. Finish it, or abort it."
                                .formatted(job.name())));
            }
        }
        holders.sort(Comparator.comparingLong(Holder::bytes).reversed().thenComparing(Holder::name));
        return holders;
    }

    private static Holder holder(Tag tag, long bytes) {
        return ExportPins.datasetOf(tag.name())
                .map(dataset -> new Holder(
                        Holder.Kind.EXPORT,
                        dataset,
                        bytes,
                        "The export at %s keeps version %d. Delete that dataset, and unpin the export."
                                .formatted(dataset, tag.version())))
                .orElseGet(() -> new Holder(
                        Holder.Kind.TAG,
                        tag.name(),
                        bytes,
                        "The tag '%s' keeps version %d. Delete the tag to let it go."
                                .formatted(tag.name(), tag.version())));
    }

    /** The size of the table's own files in some versions, or nothing if no version has a file or counts. */
    private OptionalLong bytes(List<Long> versions, Predicate<ObjectId> leftOut, Predicate<RootContent> counts) {
        List<RootContent> contents = versions.stream()
                .flatMap(version -> table.storage().findRoot(version).stream())
                .map(table::content)
                .toList();
        IdSet seen = new IdSet();
        LongSummaryStatistics files = contents.stream()
                .flatMap(this::files)
                .filter(file -> !leftOut.test(file.id()) && seen.add(file.id()))
                .mapToLong(Holders::ownBytes)
                .summaryStatistics();
        return files.getCount() > 0 || contents.stream().anyMatch(counts)
                ? OptionalLong.of(files.getSum())
                : OptionalLong.empty();
    }

    /** An imported file takes none of the table's space, though a version that has it still shows its values. */
    static long ownBytes(DataFile file) {
        return file.foreign() == null ? file.bytes() : 0;
    }

    private Stream<DataFile> files(RootContent version) {
        Set<Integer> fieldIds =
                ColumnPointer.versions(version.root().state().columns()).keySet();
        RoaringBitmap touched = TouchedFragments.between(
                        table.storage(), base, version.root().state(), fieldIds)
                .grown();
        return TouchedFragments.in(version, touched)
                .flatMap(entry -> Stream.concat(
                        entry.value().files().stream().map(BirthFile::file),
                        fieldIds.stream()
                                .flatMap(fieldId -> version.patches(fieldId, entry.key()).stream())
                                .flatMap(patch -> Stream.ofNullable(patch.values()))
                                .map(values -> values.column().file())));
    }
}
