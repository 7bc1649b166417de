package dev.sarissa.frozen;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.sarissa.Version;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.job.Attempt;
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
import dev.sarissa.internal.metadata.proto.TaggedProtos;
import dev.sarissa.internal.metadata.proto.TaggedProtos.RootFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.SchemaFields;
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

/** Shows that the frozen tables of a release use every feature that it brought, so that reading them means something. */
class FrozenFeaturesTest {
    private static final List<String> FIRST =
            List.of(("kind I, kind R, kind N, kind S, kind B, kind M, kind J, kind C, kind Z, kind K, bloom stripes, "
                            + "floor, created, turn, pin, finishing, receipt, folded, "
                            + "inline schema, schema object, cluster value, coordinator, rewrites, keys, tags, flushed buffer, "
                            + "job OPEN, job FINISHED, job ABORTED, Range, Inline, Stored, no birth file, several birth files, "
                            + "row ids, merged bytes, foreign file, one checksum, two checksums, ZONE_MAP, BLOOM, "
                            + "UPDATE patch, UPDATE trace, PUBLISH patch, PUBLISH trace, FOLD patch, KEEP trace, shared file")
                    .split(", "));

    /** The tagged fields are not listed, since their descriptors name them. */
    private static final List<String> SECOND = List.of(
            ("tagged-fields, block-checksums, cell-states, undo, kind T, kind W, kind P, beat, committing, INSIDE, BESIDE, "
                            + "CLEAR trace, stream, claim, amended job, "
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
    void thoseOfTheSecondUseEveryLaterFeatureAndEveryTaggedField(@TempDir Path directory) throws Exception {
        for (FrozenTable.Release release : List.of(FrozenTable.Release.SECOND, FrozenTable.Release.SECOND_JOBS)) {
            try (FrozenTable frozen = new FrozenTable(release, directory.resolve(release.name()))) {
                look(frozen);
            }
        }
        assertThat(seen).containsAll(SECOND);
        assertThat(fieldsOf(TaggedProtos.getDescriptor().getMessageTypes()))
                .isNotEmpty()
                .filteredOn(field -> !seen.contains(field))
                .as("Tagged fields that no frozen table sets. Add a table that does")
                .isEmpty();
    }

    private static Stream<String> fieldsOf(List<Descriptor> messages) {
        return messages.stream()
                .flatMap(message -> Stream.concat(
                        message.getFields().stream().map(FieldDescriptor::getFullName),
                        fieldsOf(message.getNestedTypes())));
    }

    private void look(FrozenTable frozen) throws IOException {
        try (Stream<Path> files = Files.walk(frozen.directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (frozen.directory.relativize(file).getName(1).toString().equals("_sarissa")) {
                    look(file);
                }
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
        if (item instanceof Attempt attempt) {
            look(attempt.readStamps().fields());
        }
    }

    /** Sees each field that is set, at any depth. */
    private void look(Message message) {
        message.getAllFields().forEach((field, value) -> {
            seen.add(field.getFullName());
            for (Object element : value instanceof List<?> repeated ? repeated : List.of(value)) {
                if (element instanceof Message inner) {
                    look(inner);
                }
            }
        });
    }

    /** Reading a root moves its writer's own fields out of the message. */
    private static RootFields storedFields(Root root) {
        RootFields.Builder fields = root.header().tagged().toBuilder().setClockMillis(root.clockMillis());
        root.changes().stream()
                .map(Version.Change::author)
                .filter(author -> !author.isEmpty())
                .forEach(fields::addAuthors);
        return fields.build();
    }

    /** Reading a schema deals its message out to the columns. */
    private static SchemaFields storedFields(List<Column> columns) {
        SchemaFields.Builder fields = SchemaFields.newBuilder();
        columns.stream()
                .map(Column::tagged)
                .filter(column -> column.getSerializedSize() > 0)
                .forEach(fields::addColumns);
        return fields.build();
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
        look(storedFields(root));
        look(storedFields(content.schema().columns()));
        root.state().keys().scan().flatMap(keys -> keys.value().stream()).forEach(key -> {
            note("stream", key.isLastOfStream());
            note("claim", key.claimsFileFrom(0));
        });
        for (Column column : content.schema().columns()) {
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
