package dev.sarissa.internal.interchange;

import dev.sarissa.ConflictException;
import dev.sarissa.ImportOptions;
import dev.sarissa.ImportReport;
import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.Footer;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceDataFile;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.internal.storage.runtime.Pull;
import dev.sarissa.spi.ObjectStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a table's first version from a version of a Lance dataset. Fragments keep their ids and their deleted rows, so
 * every row keeps its address.
 */
public final class Import {
    /** How many fragments have their deletion files read at once. */
    private static final int WINDOW_FRAGMENTS = 256;

    private static final Logger LOG = LoggerFactory.getLogger(Import.class);

    private final SourceVersion source;
    private final boolean isCopy;

    /** Whether the first version was built, after which a storage failure may leave the table made. */
    private boolean built;

    /** Reads the version's manifest, and refuses what cannot be carried. Nothing is written yet. */
    public Import(Function<String, ObjectStore> stores, String table, String dataset, ImportOptions options) {
        ObjectStore store = stores.apply(dataset);
        Locations.checkApart(stores.apply(table).location(), store.location());
        source = new SourceVersion(stores, store, options);
        isCopy = options.copy();
    }

    public Schema schema() {
        return source.schema().arrow();
    }

    /**
     * Makes the table.
     *
     * @param columns the table's columns, in the order of {@link #schema}
     * @param create stores the table's first version
     */
    public ImportReport run(TableContext table, List<Column> columns, Function<Change, Table> create) {
        List<String> warnings = source.warnings();
        if (isCopy) {
            return new ImportReport(copy(table, columns, create), source.version(), Optional.empty(), warnings);
        }
        String tag = "sarissa-" + table.address().id();
        try {
            source.tag(tag);
            Table made = create.apply(firstVersion(() -> fragments(table, columns)));
            return new ImportReport(made, source.version(), Optional.of(tag), warnings);
        } catch (RuntimeException e) {
            undo(e, () -> source.tags().delete(tag));
            throw e;
        }
    }

    private Table copy(TableContext table, List<Column> columns, Function<Change, Table> create) {
        List<Numbered> copies = new ArrayList<>();
        try (LegacyCopier legacy = new LegacyCopier(source, table, columns)) {
            fragments(table, columns).forEachRemaining(fragment -> copies.add(copy(table, columns, fragment)));
            source.manifestFile().fragments().forEachRemaining(listed -> {
                if (LegacyFooter.isLegacy(listed)) {
                    legacy.copy(listed).ifPresent(file -> addLegacy(table, listed, file, copies));
                }
            });
            return create.apply(firstVersion(copies));
        } catch (RuntimeException e) {
            undo(
                    e,
                    () -> copies.stream()
                            .flatMap(copy -> copy.fragment().files().stream())
                            .forEach(file -> table.files().discard(file.file())));
            throw e;
        }
    }

    private void addLegacy(TableContext table, LanceFragment listed, BirthFile file, List<Numbered> copies) {
        int rows = file.file().rows();
        Fragment whole = new Fragment(rows, List.of(file), RowSet.EMPTY, "");
        // It is listed at once, so that its file is discarded if its deletion file proves damaged.
        copies.add(new Numbered(listed.getId(), whole));
        Fragment fragment = whole.withDeleted(
                deleted(table.storage(), listed.toBuilder().setRows(rows).build()));
        copies.remove(copies.size() - 1);
        if (fragment.liveRows() > 0) {
            copies.add(new Numbered(listed.getId(), fragment));
        } else {
            table.files().discard(file.file());
        }
    }

    /** Takes back what was done for a table, unless that may exist after all. */
    private void undo(RuntimeException failure, Runnable step) {
        try {
            if (!built || failure instanceof InvalidInputException || failure instanceof ConflictException) {
                step.run();
            }
        } catch (StorageException e) {
            LOG.debug("Cannot tidy up after a failed import", e);
        }
    }

    private record Numbered(long id, Fragment fragment) {}

    private Change firstVersion(Iterable<Numbered> fragments) {
        String detail = "from version %d of a Lance dataset".formatted(source.version());
        return Change.of(Operation.CREATE, detail, draft -> {
            long firstId = draft.newFragmentIds(source.fragmentIdLimit());
            long rows = 0;
            long count = 0;
            Map<String, Long> imported = new TreeMap<>();
            for (Numbered next : fragments) {
                draft.setFragment(firstId + next.id(), next.fragment());
                rows += next.fragment().liveRows();
                count++;
                next.fragment().files().stream()
                        .flatMap(birth -> Stream.ofNullable(birth.file().foreign()))
                        .forEach(file -> imported.merge(file.base(), 1L, Long::sum));
            }
            draft.setHeader(draft.header().withImports(imported));
            built = true;
            return new Effect(rows, count);
        });
    }

    /** The fragments that have rows left, referring to the dataset's files. Legacy ones are left out. */
    private Iterator<Numbered> fragments(TableContext table, List<Column> columns) {
        Iterator<LanceFragment> listed = source.manifestFile().fragments();
        Deque<Numbered> ready = new ArrayDeque<>();
        return Pull.iterator(() -> {
            while (ready.isEmpty() && listed.hasNext()) {
                List<Supplier<Numbered>> window = new ArrayList<>();
                boolean needsRequests = false;
                while (window.size() < WINDOW_FRAGMENTS && listed.hasNext()) {
                    LanceFragment fragment = listed.next();
                    if (LegacyFooter.isLegacy(fragment)) {
                        continue;
                    }
                    List<ImportedSchema.Placed> placed = source.schema().place(fragment);
                    window.add(() -> convert(table.storage(), columns, fragment, placed));
                    needsRequests |= fragment.hasDeletions()
                            || fragment.getFilesList().stream().anyMatch(file -> file.getBytes() <= 0);
                }
                (needsRequests
                                ? Parallel.map(table.environment().executor(), window, Supplier::get).stream()
                                : window.stream().map(Supplier::get))
                        .filter(next -> next.fragment().liveRows() > 0)
                        .forEach(ready::add);
            }
            return ready.poll();
        });
    }

    private Numbered convert(
            TableStorage storage, List<Column> columns, LanceFragment listed, List<ImportedSchema.Placed> placed) {
        Supplier<ObjectId> ids = storage.ids(ObjectId.NO_OWNER, 0);
        LanceFragment fragment = listed.getRows() > 0 || placed.isEmpty()
                ? listed
                : counted(
                        listed,
                        describe(ids.get(), 0, listed.getFiles(0), placed.get(0).shape()));
        int rows = (int) fragment.getRows();
        List<BirthFile> files = new ArrayList<>(placed.size());
        for (int i = 0; i < placed.size(); i++) {
            List<Integer> fieldIds = placed.get(i).columns().stream()
                    .map(index -> columns.get(index).id())
                    .toList();
            if (!fieldIds.isEmpty()) {
                DataFile file = describe(
                        ids.get(), rows, fragment.getFiles(i), placed.get(i).shape());
                ObjectStore directory =
                        source.dataDirectory(fragment.getFiles(i).getBaseId());
                source.schema()
                        .checkPacked(
                                placed.get(i),
                                () -> Footer.metadata(directory, file).fields());
                files.add(new BirthFile(
                        new WrittenFile(file, Collections.nCopies(fieldIds.size(), Bounds.UNKNOWN)), fieldIds));
            }
        }
        return new Numbered(fragment.getId(), new Fragment(rows, List.copyOf(files), deleted(storage, fragment), ""));
    }

    private RowSet deleted(TableStorage storage, LanceFragment fragment) {
        return fragment.hasDeletions()
                ? storage.store(source.deletedRows(fragment), storage.ids(ObjectId.NO_OWNER, 0))
                : RowSet.EMPTY;
    }

    /** A row count of 0 may mean that the manifest's writer did not know it. Only then is a data file asked. */
    private LanceFragment counted(LanceFragment fragment, DataFile first) {
        ObjectStore directory = source.dataDirectory(fragment.getFiles(0).getBaseId());
        long rows = Footer.metadata(directory, first).rows();
        if (rows < 0 || rows > Integer.MAX_VALUE) {
            throw StoredFile.of(directory, first).corrupt("is damaged: it claims more rows than a fragment can have");
        }
        return fragment.toBuilder().setRows(rows).build();
    }

    /** Early releases of Lance record no size, which planning needs, so the store is asked for it. */
    private DataFile describe(ObjectId id, int rows, LanceDataFile file, DataFile.Shape shape) {
        ObjectStore directory = source.dataDirectory(file.getBaseId());
        long bytes = file.getBytes() > 0 ? file.getBytes() : source.storedSize(file);
        return new DataFile(id, rows, bytes, new DataFile.Foreign(directory.location(), file.getPath(), shape));
    }

    private static Numbered copy(TableContext table, List<Column> columns, Numbered original) {
        Fragment fragment = original.fragment();
        List<Column> present = new ArrayList<>();
        List<List<Values>> layers = new ArrayList<>();
        for (Column column : columns) {
            FileColumn values = fragment.birthColumn(column.id());
            if (values != null) {
                present.add(column);
                layers.add(List.of(Values.whole(values)));
            }
        }
        if (present.isEmpty()) {
            return original;
        }
        FragmentSlice slice = new FragmentSlice(original.id(), fragment.rows(), RowSet.EMPTY, layers);
        BirthFile file = new BirthFile(
                Rewrites.write(table, slice, present, table.newFiles()),
                present.stream().map(Column::id).toList());
        return new Numbered(original.id(), new Fragment(fragment.rows(), List.of(file), fragment.deleted(), ""));
    }
}
