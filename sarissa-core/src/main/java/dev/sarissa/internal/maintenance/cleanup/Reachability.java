package dev.sarissa.internal.maintenance.cleanup;

import static java.util.Objects.requireNonNull;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.index.Indexes;
import dev.sarissa.internal.job.JobDefinition;
import dev.sarissa.internal.job.StagedFile;
import dev.sarissa.internal.job.StagedItem;
import dev.sarissa.internal.job.StagingArea;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Rewrite;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.SchemaRef;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Difference;
import dev.sarissa.internal.metadata.tree.Subtree;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.metadata.tree.TreeDelta;
import dev.sarissa.internal.metadata.tree.TreeInspector;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The one routine that names every file that a table needs. It goes through the retained versions in order, and looks
 * only at what each has that the one before lacks, so a node that many versions share is read once.
 */
final class Reachability {

    private final TableStorage storage;
    private final Visitor visitor;
    private final IdSet rowMaps = new IdSet();

    /** The fragments of the version last visited. Patches of the others are dead, and keep no data file. */
    private final RoaringBitmap live = new RoaringBitmap();

    private @Nullable Root previous;

    /** Is told of each thing that is reachable, some more than once. */
    interface Visitor {
        /** A tree, whose nodes below the top are reachable. */
        default void tree(Tree<?> tree) {}

        /** A metadata object, and how to read and check it. */
        default void object(ObjectId id, Runnable read) {}

        void dataFile(DataFile file);

        /** Something could not be read, so what lies behind it is not known. */
        default void damaged(CorruptTableException damage) {
            throw damage;
        }
    }

    Reachability(TableStorage storage, Visitor visitor) {
        this.storage = storage;
        this.visitor = visitor;
    }

    /** Visits some of the retained versions, which must ascend. */
    void visitVersions(Retained retained, LongStream versions) {
        versions.forEach(version -> guarded(() -> {
            Optional<Root> root = storage.findRoot(version);
            if (root.isPresent()) {
                visit(root.get());
            } else if (version >= retained.floor() || retained.isTagged(version)) {
                throw storage.objects().missing(storage.layout().root(version));
            }
        }));
    }

    /** The ids of all that some of the retained versions reach. It throws if one of them is damaged. */
    static IdSet ids(Retained retained, LongStream versions, Consumer<DataFile> eachFile) {
        IdSet reachable = new IdSet();
        Visitor collector = new Visitor() {
            @Override
            public void tree(Tree<?> tree) {
                TreeInspector.visitNodes(tree, reachable::add);
            }

            @Override
            public void object(ObjectId id, Runnable read) {
                reachable.add(id);
            }

            @Override
            public void dataFile(DataFile file) {
                if (reachable.add(file.id())) {
                    eachFile.accept(file);
                }
            }
        };
        new Reachability(retained.latest().storage(), collector).visitVersions(retained, versions);
        return reachable;
    }

    /** Cleanup has no need of this: it knows an open job's files by their ids, staged or not. */
    void visitStaged(JobDefinition job, Header header) {
        guarded(() -> {
            Tree<List<StagedItem>> staged =
                    new StagingArea(storage, job).load(header).items();
            visitor.tree(staged);
            staged.scan().flatMap(entry -> entry.value().stream()).forEach(item -> {
                rows(item.rows());
                if (item instanceof StagedFile file) {
                    file(file.content().file(), file.content().indexes());
                    file.unchanged().forEach(this::rows);
                }
            });
        });
    }

    private void visit(Root root) {
        root.features().checkWritable(storage.location());
        State state = root.state();
        // A restore brings dead fragments back, with patches that were passed over while they were dead.
        boolean anew =
                previous == null || previous.header().epoch() != root.header().epoch();
        State before = anew
                ? State.empty(root.header(), storage)
                : requireNonNull(previous).state();
        if (anew) {
            live.clear();
        }
        previous = root;
        SchemaRef schema = root.header().schema();
        schema.object().ifPresent(id -> visitor.object(id, () -> schema.load(storage.objects())));
        state.trees().forEach(tree -> guarded(() -> visitor.tree(tree)));
        guarded(() ->
                TreeDelta.follow(before.fragments(), state.fragments(), new Fragments(schema.load(storage.objects()))));
        guarded(() ->
                before.rewrites().diff(state.rewrites()).forEach(change -> guarded(() -> rewrite(change.after()))));
        guarded(() -> before.columns().diff(state.columns()).forEach(change -> guarded(() -> column(change))));
    }

    private void rewrite(@Nullable Rewrite rewrite) {
        if (rewrite != null && rowMaps.add(rewrite.map())) {
            visitor.object(rewrite.map(), () -> {});
            storage.rewriteMap(rewrite.map()).sources().forEach(source -> rows(source.deleted()));
        }
    }

    private void column(Difference<ColumnPointer> change) {
        ColumnPointer pointer = change.after();
        if (pointer == null) {
            return;
        }
        visitor.object(pointer.manifest().id(), () -> {});
        Tree<Patch> manifest = storage.manifest(pointer);
        visitor.tree(manifest);
        TreeDelta.follow(storage.manifest(change.before()), manifest, this::patch);
        Subtree<CellMarks> marksTop = pointer.marks();
        if (marksTop != null) {
            visitor.object(marksTop.id(), () -> {});
            Tree<CellMarks> marks = storage.marks(pointer);
            visitor.tree(marks);
            TreeDelta.follow(
                    storage.marks(change.before()),
                    marks,
                    (id, cells) -> cells.rowSets().forEach(this::rows));
        }
    }

    private void patch(long key, Patch patch) {
        rows(patch.rows());
        Values values = patch.values();
        if (values != null && live.contains((int) ColumnPointer.fragmentId(key))) {
            rows(values.fileRows());
            file(values.column().file(), values.column().indexes());
        }
    }

    private void file(DataFile file, List<IndexFile> indexes) {
        visitor.dataFile(file);
        indexes.forEach(index -> Indexes.forEachPart(storage.objects(), file, index, visitor::object));
    }

    private void rows(RowSet rows) {
        if (rows instanceof RowSet.Stored stored) {
            visitor.object(stored.id(), () -> storage.load(stored));
        }
    }

    private void guarded(Runnable step) {
        try {
            step.run();
        } catch (CorruptTableException e) {
            visitor.damaged(e);
        }
    }

    private final class Fragments implements TreeDelta.Listener<Fragment> {
        private final TableSchema schema;

        Fragments(TableSchema schema) {
            this.schema = schema;
        }

        /** A dropped column's indexes are not needed: only a restore brings it back, and then all is visited anew. */
        @Override
        public void present(long id, Fragment fragment) {
            live.add((int) id);
            rows(fragment.deleted());
            for (BirthFile birth : fragment.files()) {
                List<IndexFile> needed = birth.content().indexes().stream()
                        .filter(index -> schema.find(birth.fieldIds().get(index.position())) != null)
                        .toList();
                file(birth.file(), needed);
            }
        }

        @Override
        public void absent(long from, long to) {
            if (from <= Fragment.MAX_ID) {
                live.remove(from, Math.min(to, Fragment.MAX_ID) + 1);
            }
        }
    }
}
