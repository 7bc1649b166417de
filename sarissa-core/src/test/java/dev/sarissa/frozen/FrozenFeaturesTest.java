package dev.sarissa.frozen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Version;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.job.JobCatalog;
import dev.sarissa.internal.job.JobDefinition;
import dev.sarissa.internal.job.StagedFile;
import dev.sarissa.internal.job.StagedItem;
import dev.sarissa.internal.job.StagingArea;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.JobFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.RootFields;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that each frozen table uses every feature that its release brought, so that reading it means something. */
class FrozenFeaturesTest {
    private static final List<String> FIRST =
            List.of(("kind I, kind R, kind N, kind S, kind B, kind M, kind J, kind C, kind Z, kind K, bloom stripes, "
                            + "floor, created, turn, pin, finishing, receipt, folded, "
                            + "inline schema, schema object, cluster value, coordinator, rewrites, keys, tags, flushed buffer, "
                            + "job OPEN, job FINISHED, job ABORTED, Range, Inline, Stored, no birth file, several birth files, "
                            + "row ids, merged bytes, foreign file, one checksum, two checksums, ZONE_MAP, BLOOM, "
                            + "UPDATE patch, UPDATE trace, PUBLISH patch, PUBLISH trace, FOLD patch, KEEP trace, shared file")
                    .split(", "));

    private static final List<String> SECOND = List.of(
            ("tagged-fields, block-checksums, cell-states, undo, kind T, kind W, kind P, beat, INSIDE, BESIDE, CLEAR trace, "
                            + "generation_floor, announced_generation_floor, late_appends, late_from, undone, imports, clock, author, stream, claim, "
                            + "zone_map, bloom_filter, definition, earlier_versions, filter, filter_revision, function_revision, adopted, "
                            + "keeps_nulls, outdated, description, fingerprint, sql, dialect, one_off, seen_revision, amended job, "
                            + "settled, missing, stale, corrected, excluded, failures, compared file, StagedFailure, Finding")
                    .split(", "));

    private final Set<String> seen = new TreeSet<>();

    @Test
    void theFirstUsesAllOfFormat1(@TempDir Path directory) throws Exception {
        try (FrozenTable frozen = new FrozenTable(FrozenTable.Release.FIRST, directory)) {
            look(frozen);
            note("flushed buffer", frozen.table.tagged("deep").fragmentTree().flushDepth() > 0);
        }
        assertThat(seen).containsAll(FIRST);
    }

    @Test
    void theSecondUsesEveryLaterFeature(@TempDir Path directory) throws Exception {
        try (FrozenTable frozen = new FrozenTable(FrozenTable.Release.SECOND, directory)) {
            look(frozen);
        }
        assertThat(seen).containsAll(SECOND);
    }

    private void look(FrozenTable frozen) throws IOException {
        try (Stream<Path> files = Files.walk(frozen.directory.resolve("table/_sarissa"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                look(file);
            }
        }
        TableContext context = ((EngineTable) frozen.table).context();
        Stream.concat(frozen.table.history().map(Version::number), frozen.table.tags().values().stream())
                .forEach(version -> look(context.version(version)));
        Set<Long> jobs = new HashSet<>();
        for (JobDefinition job : new JobCatalog(context.storage()).all()) {
            note("amended job", !jobs.add(job.key()));
            look(job.fields());
            new StagingArea(context.storage(), job)
                    .load(context.latest().header())
                    .items()
                    .scan()
                    .forEach(entry -> entry.value().forEach(this::look));
        }
    }

    private void look(StagedItem item) {
        seen.add(item.getClass().getSimpleName());
        note(
                "compared file",
                item instanceof StagedFile file && !file.unchanged().isEmpty());
    }

    private void look(RootFields fields) {
        note("generation_floor", fields.getGenerationFloor() > 0);
        note("announced_generation_floor", fields.getAnnouncedGenerationFloor() > 0);
        note("late_appends", fields.getLateAppends() > 0);
        note("late_from", fields.getLateFrom() > 0);
        note("undone", fields.getUndoneCount() > 0);
        note("imports", fields.getImportsCount() > 0);
    }

    private void look(JobFields fields) {
        note("one_off", fields.getOneOff());
        fields.getOutputsList().forEach(output -> note("seen_revision", output.getSeenRevision() > 0));
    }

    private void look(Column column) {
        note("zone_map", column.tagged().getZoneMap());
        note("bloom_filter", column.tagged().getBloomFilter());
        if (column.isComputed()) {
            ColumnDefinition definition = column.definition();
            seen.add("definition");
            note("earlier_versions", definition.getEarlierVersionsCount() > 0);
            note("filter", definition.hasFilter());
            note("filter_revision", definition.getFilterRevision() > 0);
            note("function_revision", definition.getFunctionRevision() > 0);
            note("adopted", definition.hasAdopted());
            note("keeps_nulls", definition.getKeepsNulls());
            note("outdated", definition.hasOutdated());
            note("description", !definition.getFunction().getDescription().isEmpty());
            note("fingerprint", !definition.getFunction().getFingerprint().isEmpty());
            note("sql", !definition.getFunction().getSql().isEmpty());
            note("dialect", !definition.getFunction().getDialect().isEmpty());
        }
    }

    private void look(CellMarks marks) {
        if (marks != null) {
            note("missing", marks.missing().count() > 0);
            note("stale", marks.stale().count() > 0);
            note("corrected", marks.corrected().count() > 0);
            note("excluded", marks.excluded().count() > 0);
            note("failures", !marks.failures().isEmpty());
        }
    }

    private void look(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        seen.add(bytes[3] == 'F' ? "bloom stripes" : "kind " + (char) bytes[5]);
        String name = file.getFileName().toString();
        note(name.split("-")[0], !name.matches("[0-9a-f]+"));
    }

    private void look(RootContent content) {
        Root root = content.root();
        seen.add(root.header().schema().object().isPresent() ? "schema object" : "inline schema");
        seen.addAll(root.features().reader().stream()
                .filter(name -> !name.equals("coordinator"))
                .toList());
        look(root.header().tagged());
        root.state().keys().scan().flatMap(keys -> keys.value().stream()).forEach(key -> {
            note("stream", key.isLastOfStream());
            note("claim", key.claimsFileFrom(0));
        });
        note("clock", root.clockMillis() != 0);
        note(
                "author",
                root.changes().stream().anyMatch(change -> !change.author().isEmpty()));
        for (Column column : content.schema().columns()) {
            look(column);
            note("settled", content.settled(column.id()).below() > 0);
            content.fragmentsFrom(0).forEach(fragment -> look(content.marks(column.id(), fragment.key())));
        }
        note("coordinator", root.coordinator() != null);
        note("rewrites", !root.state().rewrites().isEmpty());
        note("keys", !root.state().keys().isEmpty());
        note("tags", !root.state().tags().isEmpty());
        root.state().jobs().scan().forEach(job -> seen.add("job " + job.value().status()));
        content.fragmentsFrom(0).forEach(fragment -> {
            look(fragment.value());
            content.schema()
                    .columns()
                    .forEach(column ->
                            content.patches(column.id(), fragment.key()).forEach(this::look));
        });
    }

    private void look(Fragment fragment) {
        look(fragment.deleted());
        note("cluster value", !fragment.cluster().isEmpty());
        note("merged bytes", fragment.mergedBytes() > 0);
        note("no birth file", fragment.files().isEmpty());
        note("several birth files", fragment.files().size() > 1);
        for (BirthFile birth : fragment.files()) {
            DataFile file = birth.file();
            seen.add(
                    file.foreign() != null
                            ? "foreign file"
                            : file.checksum() == file.tailChecksum() ? "one checksum" : "two checksums");
            seen.add(file.blocks().name());
            note("row ids", birth.fieldIds().contains(0));
            birth.content().indexes().forEach(index -> seen.add(index.type().name()));
        }
    }

    private void look(Patch patch) {
        look(patch.rows());
        seen.add(patch.cause() + (patch.values() == null ? " trace" : " patch"));
        note(
                "shared file",
                patch.values() != null
                        && patch.values().column().file().rows() > patch.rows().count());
    }

    private void look(RowSet rows) {
        seen.add(rows.getClass().getSimpleName());
    }

    private void note(String feature, boolean used) {
        if (used) {
            seen.add(feature);
        }
    }
}
