package dev.sarissa.frozen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Version;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that the frozen table uses every feature of format 1, so that reading it means something. */
class FrozenFeaturesTest {
    private static final List<String> FEATURES =
            List.of(("kind I, kind R, kind N, kind S, kind B, kind M, kind J, kind C, kind Z, kind K, bloom stripes, "
                            + "floor, created, turn, pin, finishing, receipt, folded, "
                            + "inline schema, schema object, cluster value, coordinator, rewrites, keys, tags, flushed buffer, "
                            + "job OPEN, job FINISHED, job ABORTED, Range, Inline, Stored, no birth file, several birth files, "
                            + "row ids, merged bytes, foreign file, one checksum, two checksums, ZONE_MAP, BLOOM, "
                            + "UPDATE patch, UPDATE trace, PUBLISH patch, PUBLISH trace, FOLD patch, KEEP trace, shared file")
                    .split(", "));

    private final Set<String> seen = new TreeSet<>();

    @Test
    void theFrozenTableUsesEveryFeature(@TempDir Path directory) throws Exception {
        try (FrozenTable frozen = new FrozenTable(directory);
                Stream<Path> files = Files.walk(directory.resolve("table/_sarissa"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                look(file);
            }
            TableContext context = ((EngineTable) frozen.table).context();
            Stream.concat(frozen.table.history().map(Version::number), frozen.table.tags().values().stream())
                    .forEach(version -> look(context.version(version)));
            note("flushed buffer", frozen.table.tagged("deep").fragmentTree().flushDepth() > 0);
        }
        assertThat(seen).containsAll(FEATURES);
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
