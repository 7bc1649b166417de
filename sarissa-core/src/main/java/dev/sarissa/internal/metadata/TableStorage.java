package dev.sarissa.internal.metadata;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.tree.NodeStore;
import dev.sarissa.internal.metadata.tree.Subtree;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectCache;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.spi.ObjectStore;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One table's metadata objects, as the values that they hold. */
public final class TableStorage implements RowSets {
    private static final int INLINE_BITMAP_BYTES_MAX = 256;

    final NodeStore<Fragment> fragmentNodes;
    final NodeStore<ColumnPointer> pointerNodes;
    final NodeStore<Rewrite> rewriteNodes;
    final NodeStore<JobRecord> jobNodes;
    final NodeStore<List<Tag>> tagNodes;
    final NodeStore<List<KeyRecord>> keyNodes;
    final NodeStore<Patch> patchNodes;
    private final NodeStore<CellMarks> markNodes;
    private final Layout layout;
    private final MetadataStore objects;

    public TableStorage(ObjectStore store, ObjectId tableId, ObjectCache cache, Environment environment) {
        layout = new Layout(tableId);
        objects = new MetadataStore(store, layout.objects(), cache, environment);
        fragmentNodes = new NodeStore<>(objects, FragmentCodec.INSTANCE);
        pointerNodes = new NodeStore<>(objects, ColumnPointer.CODEC);
        rewriteNodes = new NodeStore<>(objects, Rewrite.CODEC);
        jobNodes = new NodeStore<>(objects, JobRecord.CODEC);
        tagNodes = new NodeStore<>(objects, Tag.CODEC);
        keyNodes = new NodeStore<>(objects, KeyRecord.CODEC);
        patchNodes = new NodeStore<>(objects, PatchCodec.INSTANCE);
        markNodes = new NodeStore<>(objects, MarksCodec.INSTANCE);
    }

    public Layout layout() {
        return layout;
    }

    public MetadataStore objects() {
        return objects;
    }

    public ObjectStore store() {
        return objects.store();
    }

    public Environment environment() {
        return objects.environment();
    }

    public String location() {
        return store().location();
    }

    /** A source of ids for objects that will be committed under a cutoff of at least {@code notBeforeMillis}. */
    public Supplier<ObjectId> ids(int owner, long notBeforeMillis) {
        return () -> ObjectId.next(environment(), owner, notBeforeMillis);
    }

    /** Does work that nothing waits for and that cannot fail: in the background if the store is distant. */
    public void inBackground(Runnable work) {
        if (store().isDistant()) {
            environment().executor().execute(work);
        } else {
            work.run();
        }
    }

    public Optional<Root> findRoot(long version) {
        return store().read(layout.root(version)).map(bytes -> openRoot(version, bytes));
    }

    /** The root, unless cleanup has removed it. */
    public Optional<Root> findRoot(RootId id) {
        return findRoot(id.version()).filter(id::names);
    }

    /** A root from its stored bytes. */
    public Root openRoot(long version, byte[] bytes) {
        return Envelope.open(location(), layout.root(version), ObjectKind.ROOT, bytes, in -> {
            Root root = Root.read(in, this);
            if (root.version() != version) {
                throw new MalformedException("it holds version " + root.version());
            }
            return root;
        });
    }

    /** A root as the bytes to store. Its nodes must be durable before these get their name. */
    public byte[] seal(Root root) {
        return Envelope.seal(layout.root(root.version()), ObjectKind.ROOT, root.write(new Encoder()));
    }

    /** A column's patches, keyed as {@link ColumnPointer} says. */
    public Tree<Patch> manifest(@Nullable ColumnPointer pointer) {
        return pointer == null ? Tree.empty(patchNodes) : Tree.open(patchNodes, pointer.manifest());
    }

    /** A computed column's marks, by fragment id. */
    public Tree<CellMarks> marks(@Nullable ColumnPointer pointer) {
        Subtree<CellMarks> top = pointer == null ? null : pointer.marks();
        return top == null ? Tree.empty(markNodes) : Tree.open(markNodes, top);
    }

    /** The map of a forwarding entry. Its outputs come after its sources, so following rows always comes to an end. */
    public RewriteMap rewriteMap(Rewrite rewrite) {
        RewriteMap map = rewriteMap(rewrite.map());
        List<RewriteMap.Source> sources = map.sources();
        int outputs = map.outputRows().size();
        if (outputs > 0
                && (sources.get(sources.size() - 1).fragmentId() >= rewrite.firstOutputId()
                        || rewrite.firstOutputId() > Fragment.MAX_ID + 1 - outputs)) {
            throw objects.damaged(rewrite.map(), "it does not fit the compaction that refers to it");
        }
        return map;
    }

    public RewriteMap rewriteMap(ObjectId id) {
        return objects.read(id, ObjectKind.ROW_MAP, RewriteMap.class, RewriteMap::read);
    }

    public void write(ObjectId id, RewriteMap map) {
        objects.write(id, ObjectKind.ROW_MAP, map.write(new Encoder()), map);
    }

    @Override
    public RoaringBitmap load(RowSet rows) {
        if (rows instanceof RowSet.Range range) {
            return range.bitmap();
        }
        if (rows instanceof RowSet.Inline inline) {
            return inline.rows();
        }
        ObjectId id = ((RowSet.Stored) rows).id();
        RoaringBitmap bitmap = objects.read(id, ObjectKind.BITMAP, RoaringBitmap.class, FileCodec::readBitmap);
        if (bitmap.getCardinality() != rows.count()) {
            throw new CorruptTableException("The bitmap %s/%s has %d rows, but its entry says %d."
                    .formatted(location(), objects.path(id), bitmap.getCardinality(), rows.count()));
        }
        return bitmap;
    }

    /** A row set that is small enough for a tree. A large bitmap is written as an object of its own. */
    public RowSet store(RoaringBitmap rows, Supplier<ObjectId> ids) {
        if (rows.isEmpty() || Ranks.isRange(rows)) {
            return RowSet.of(rows);
        }
        RoaringBitmap packed = rows.clone();
        packed.runOptimize();
        if (packed.serializedSizeInBytes() <= INLINE_BITMAP_BYTES_MAX) {
            return new RowSet.Inline(packed);
        }
        ObjectId id = ids.get();
        objects.write(id, ObjectKind.BITMAP, FileCodec.writeBitmap(packed, new Encoder()), packed);
        return new RowSet.Stored(id, packed.getCardinality());
    }
}
