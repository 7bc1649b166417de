package dev.sarissa.damage;

import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.job.JobCatalog;
import dev.sarissa.internal.job.JobDefinition;
import dev.sarissa.internal.job.StagedFile;
import dev.sarissa.internal.job.StagingArea;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.metadata.tree.TreeInspector;
import dev.sarissa.internal.storage.object.ObjectId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Tells what each file of a table is, from what refers to it, and failing that from its name or its first bytes. */
final class FileKinds {
    enum Kind {
        IDENTITY,
        ROOT,
        NEWEST_ROOT,
        TAGGED_ROOT,
        /** Kept only by an open job. */
        PINNED_ROOT,
        FRAGMENTS_NODE,
        COLUMNS_NODE,
        REWRITES_NODE,
        JOBS_NODE,
        TAGS_NODE,
        KEYS_NODE,
        MANIFEST_TOP,
        MANIFEST_NODE,
        RECEIPT_NODE,
        SCHEMA,
        BITMAP,
        ROW_MAP,
        ZONE_MAP,
        BLOOM_FILTER,
        BIRTH_FILE,
        PATCH_FILE,
        STAGED_FILE,
        IMPORTED_FILE,
        BLOCK_CHECKSUMS,
        /** Of an open job that has published. */
        DEFINITION,
        UNPUBLISHED_DEFINITION,
        ENDED_DEFINITION,
        RECEIPT,
        FOLDED,
        PIN,
        FINISHING,
        FLOOR,
        OLD_FLOOR,
        CREATED,
        TURN
    }

    private final SortedMap<Path, Kind> kinds = new TreeMap<>();
    private final TableContext context;
    private final Path directory;

    private FileKinds(Table table) {
        context = ((EngineTable) table).context();
        directory = Path.of(table.location());
    }

    /** Fails on a file of no known kind, or one that the table does not need. */
    static SortedMap<Path, Kind> of(Table table) throws IOException {
        FileKinds found = new FileKinds(table);
        found.noteJobs();
        found.noteVersion(table.latest().version(), Kind.NEWEST_ROOT);
        table.history().map(Version::number).forEach(version -> found.noteVersion(version, Kind.ROOT));
        table.tags().values().forEach(version -> found.noteVersion(version, Kind.TAGGED_ROOT));
        table.jobs().forEach(job -> found.noteVersion(job.pinnedVersion(), Kind.PINNED_ROOT));
        try (Stream<Path> files = Files.walk(found.directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                if (!found.kinds.containsKey(file)) {
                    found.kinds.put(file, found.byLook(file));
                }
            }
        }
        return found.kinds;
    }

    private void noteJobs() {
        JobCatalog catalog = new JobCatalog(context.storage());
        for (JobDefinition job : catalog.all()) {
            JobRecord record = context.latest().job(job.key());
            note(
                    catalog.path(job),
                    record == null
                            ? Kind.UNPUBLISHED_DEFINITION
                            : JobRecord.isOpen(record) ? Kind.DEFINITION : Kind.ENDED_DEFINITION);
            var staged = new StagingArea(context.storage(), job)
                    .load(context.latest().header())
                    .items();
            staged.scan()
                    .flatMap(entry -> entry.value().stream())
                    .filter(StagedFile.class::isInstance)
                    .map(StagedFile.class::cast)
                    .forEach(file -> noteData(file.content().file(), Kind.STAGED_FILE));
        }
    }

    private void noteVersion(long version, Kind kind) {
        note(context.storage().layout().root(version), kind);
        RootContent content = context.content(context.log().read(version));
        State state = content.root().state();
        List<Kind> nodes = List.of(
                Kind.FRAGMENTS_NODE,
                Kind.COLUMNS_NODE,
                Kind.REWRITES_NODE,
                Kind.JOBS_NODE,
                Kind.TAGS_NODE,
                Kind.KEYS_NODE);
        for (int i = 0; i < state.trees().size(); i++) {
            noteNodes(state.trees().get(i), nodes.get(i));
        }
        content.fragmentsFrom(0)
                .forEach(
                        fragment -> fragment.value().files().forEach(birth -> noteData(birth.file(), Kind.BIRTH_FILE)));
        state.columns().scan().forEach(column -> {
            note(context.storage().objects().path(column.value().manifest().id()), Kind.MANIFEST_TOP);
            var manifest = context.storage().manifest(column.value());
            noteNodes(manifest, Kind.MANIFEST_NODE);
            manifest.scan()
                    .map(patch -> patch.value().values())
                    .filter(Objects::nonNull)
                    .forEach(values -> noteData(values.column().file(), Kind.PATCH_FILE));
        });
    }

    private void noteNodes(Tree<?> tree, Kind kind) {
        TreeInspector.check(
                tree,
                id -> {
                    note(context.storage().objects().path(id), kind);
                    return true;
                },
                damage -> {
                    throw damage;
                });
    }

    private void noteData(DataFile file, Kind kind) {
        if (file.blocks() == DataFile.Blocks.BESIDE) {
            note(file.checksumsPath(), Kind.BLOCK_CHECKSUMS);
        }
        if (file.foreign() == null) {
            note(file.path(), kind);
        } else {
            kinds.put(Path.of(file.foreign().base(), file.path()), Kind.IMPORTED_FILE);
        }
    }

    private void note(String path, Kind kind) {
        kinds.putIfAbsent(directory.resolve(path), kind);
    }

    private Kind byLook(Path file) throws IOException {
        String name = file.getFileName().toString();
        byte[] bytes = Files.readAllBytes(file);
        String look =
                ObjectId.parse(name).isEmpty() ? name.split("-")[0] : bytes[3] == 'F' ? "F" : "" + (char) bytes[5];
        if (look.equals("N") && ObjectId.parse(name).orElseThrow().owner() != ObjectId.NO_OWNER) {
            return Kind.RECEIPT_NODE;
        }
        return switch (look) {
            case "table" -> Kind.IDENTITY;
            case "floor" -> name.equals("floor-" + context.log().markedFloor()) ? Kind.FLOOR : Kind.OLD_FLOOR;
            case "created" -> Kind.CREATED;
            case "turn" -> Kind.TURN;
            case "pin" -> Kind.PIN;
            case "finishing" -> Kind.FINISHING;
            case "receipt" -> Kind.RECEIPT;
            case "folded" -> Kind.FOLDED;
            case "S" -> Kind.SCHEMA;
            case "B" -> Kind.BITMAP;
            case "M" -> Kind.ROW_MAP;
            case "Z" -> Kind.ZONE_MAP;
            case "F" -> Kind.BLOOM_FILTER;
            default -> throw new AssertionError("A file of no known kind: " + file + " (" + look + ")");
        };
    }
}
