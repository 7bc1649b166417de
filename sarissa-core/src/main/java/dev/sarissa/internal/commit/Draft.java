package dev.sarissa.internal.commit;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.KeyRecord;
import dev.sarissa.internal.metadata.Rewrite;
import dev.sarissa.internal.metadata.SchemaRef;
import dev.sarissa.internal.metadata.Settled;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.Tag;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.metadata.tree.Totals;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The next state of a table, as one change edits it. It notes what the change looks at and writes, so that {@link
 * Rebase} can move the result onto a later state without redoing the work. A draft is for one thread.
 */
public final class Draft implements Content {
    /** The ids above this are left for columns that are not in the table, such as a job's new ones. */
    private static final int FIELD_ID_MAX = 1 << 30;

    private final TableStorage storage;
    private final State base;
    private final Supplier<ObjectId> ids;
    private final Footprint footprint = new Footprint();
    private final SortedMap<Integer, ManifestDraft> manifests = new TreeMap<>();
    private final TreeWriter<JobRecord> jobs;
    private final TreeWriter<List<Tag>> tags;
    private final TreeWriter<List<KeyRecord>> keys;
    private TreeWriter<Fragment> fragments;
    private TreeWriter<ColumnPointer> columns;
    private TreeWriter<Rewrite> rewrites;
    private Header header;
    private long nextFragmentId;
    private long maxStamp;
    private IdRange reserved;
    private boolean drains;
    private @Nullable List<Integer> scrubbed;

    /** Fragment ids that an earlier commit has set aside for one change. */
    record IdRange(long first, long count) {
        static final IdRange NONE = new IdRange(0, 0);
    }

    Draft(TableStorage storage, State base, IdRange reserved) {
        this.storage = storage;
        this.base = base;
        this.reserved = reserved;
        header = base.header();
        nextFragmentId = base.nextFragmentId();
        maxStamp = base.maxStamp();
        ids = storage.ids(ObjectId.NO_OWNER, header.retention().cutoffMillis());
        fragments = new TreeWriter<>(base.fragments(), header.config().fragmentShape(), ids);
        columns = minorWriter(base.columns());
        rewrites = minorWriter(base.rewrites());
        jobs = minorWriter(base.jobs());
        tags = minorWriter(base.tags());
        keys = minorWriter(base.keys());
    }

    private <V> TreeWriter<V> minorWriter(Tree<V> tree) {
        return new TreeWriter<>(tree, header.config().minorShape(), ids);
    }

    @Override
    public TableStorage storage() {
        return storage;
    }

    @Override
    public Header header() {
        return header;
    }

    public void setHeader(Header newHeader) {
        header = newHeader;
    }

    public void setSchema(TableSchema schema, int nextFieldId) {
        if (nextFieldId > FIELD_ID_MAX + 1) {
            throw new InvalidInputException(
                    "The table cannot take these columns: it would use more than all of its %d field ids. Copy it to a new table."
                            .formatted(FIELD_ID_MAX));
        }
        header = header.withSchema(SchemaRef.store(schema, ids.get(), storage.objects()), nextFieldId);
    }

    /** Starts a new epoch with another state's schema and rows. Counters, jobs, tags and keys stay. */
    public void replaceContent(State content) {
        footprint.everything = true;
        header = header.withNextEpoch(maxStamp).withSchema(content.header().schema(), header.nextFieldId());
        fragments = new TreeWriter<>(content.fragments(), header.config().fragmentShape(), ids);
        columns = minorWriter(content.columns());
        rewrites = minorWriter(content.rewrites());
        manifests.clear();
    }

    /** A row set for an entry of this draft. */
    public RowSet store(RoaringBitmap rows) {
        return storage.store(rows, ids);
    }

    /** The same, but if the rows are those of a set that is already stored, it is that one and nothing is written. */
    public RowSet store(RoaringBitmap rows, RowSet stored) {
        return rows.getCardinality() == stored.count() && rows.equals(storage.load(stored)) ? stored : store(rows);
    }

    @Override
    public @Nullable Fragment fragment(long fragmentId) {
        footprint.add(fragmentId);
        return fragments.get(fragmentId);
    }

    /** Fragments that others add later are not noticed by a rebase. */
    @Override
    public Stream<Entry<Fragment>> fragmentsFrom(long fragmentId) {
        return fragments
                .tree()
                .scan(fragmentId, Long.MAX_VALUE, summary -> true)
                .map(entry -> {
                    footprint.add(entry.key());
                    return entry;
                });
    }

    /** Makes the change depend on there being no further fragment, so that it is applied anew after any other. */
    public void noteLastFragment() {
        footprint.everything = true;
    }

    /**
     * Makes the change depend on there being no further append with values of a column, if the change is small. A large one
     * counts as having come before them.
     */
    public void noteAppends(int fieldId) {
        footprint.appends |= fieldId < base.header().nextFieldId();
    }

    /** Sets a fragment, or removes it if null. */
    public void setFragment(long fragmentId, @Nullable Fragment fragment) {
        footprint.add(fragmentId);
        fragments.set(fragmentId, fragment);
    }

    /** The first of {@code count} consecutive ids that no fragment has ever had. */
    public long newFragmentIds(long count) {
        if (count <= reserved.count()) {
            reserved = new IdRange(reserved.first() + count, reserved.count() - count);
            return reserved.first() - count;
        }
        if (count > Fragment.MAX_ID + 1 - nextFragmentId) {
            throw new InvalidInputException(
                    "The table cannot take %d more fragments: it has used %d of its %d fragment ids. Copy it to a new table."
                            .formatted(count, nextFragmentId, Fragment.MAX_ID + 1));
        }
        nextFragmentId += count;
        return nextFragmentId - count;
    }

    @Override
    public List<Patch> patches(int fieldId, long fragmentId) {
        footprint.add(fragmentId);
        return manifest(fieldId).patches(fragmentId);
    }

    /** Replaces a fragment's patches in one column. Only those that differ are written. */
    public void setPatches(int fieldId, long fragmentId, List<Patch> patches) {
        footprint.add(fragmentId);
        manifest(fieldId).setPatches(fragmentId, patches);
    }

    @Override
    public @Nullable CellMarks marks(int fieldId, long fragmentId) {
        footprint.add(fragmentId);
        return manifest(fieldId).marks().get(fragmentId);
    }

    /** Sets a fragment's marks in one column, or removes them if null. */
    public void setMarks(int fieldId, long fragmentId, @Nullable CellMarks marks) {
        if (!Objects.equals(marks(fieldId, fragmentId), marks)) {
            manifest(fieldId).marks().set(fragmentId, marks);
        }
    }

    @Override
    public Stream<Long> marked(int fieldId, long firstId, long belowId, Predicate<Totals> wanted) {
        footprint.searchedFields.add(fieldId);
        return Content.marked(manifest(fieldId).marks().tree(), firstId, belowId, wanted);
    }

    @Override
    public Settled settled(int fieldId) {
        return manifest(fieldId).settled();
    }

    public void setSettledBelow(int fieldId, long fragmentId) {
        manifest(fieldId).setSettled(Settled.at(fragmentId, header));
    }

    /** No fragment of the draft's base has this id or a higher one. A lower one that is new was reserved. */
    public long firstUnusedId() {
        return base.nextFragmentId();
    }

    /** Raises a column's version, and returns it as the stamp for new patches. */
    public long newStamp(int fieldId) {
        return newStampAbove(fieldId, 0);
    }

    /** The same, for a column that carries on from the stamps of another. */
    public long newStampAbove(int fieldId, long used) {
        long stamp = manifest(fieldId).raiseVersion(Math.max(used, header.stampBase()));
        maxStamp = Math.max(maxStamp, stamp);
        return stamp;
    }

    /** The version of a column, before this change. */
    public long columnVersion(int fieldId) {
        footprint.fields.add(fieldId);
        ColumnPointer pointer = columns.get(fieldId);
        return pointer == null ? 0 : pointer.version();
    }

    /** A column's pointer before this change, which from now on depends on all of that column. */
    public @Nullable ColumnPointer pointer(int fieldId) {
        footprint.fields.add(fieldId);
        footprint.searchedFields.add(fieldId);
        return columns.get(fieldId);
    }

    /** Removes all that is recorded of a column's states. */
    public void dropMarks(int fieldId) {
        footprint.searchedFields.add(fieldId);
        manifest(fieldId).dropMarks();
    }

    /**
     * Has the change end by {@linkplain TreeWriter#scrub scrubbing} the trees that can hold values: that of the fragments, that of
     * the columns, and the manifests and marks of these columns.
     */
    public void scrub(Collection<Integer> fieldIds) {
        footprint.everything = true;
        scrubbed = List.copyOf(fieldIds);
    }

    /** The version of each column that has a manifest, before this change. */
    public SortedMap<Integer, Long> columnVersions() {
        footprint.allFields = true;
        return ColumnPointer.versions(columns.tree());
    }

    public void dropManifest(int fieldId) {
        footprint.everything = true;
        manifests.remove(fieldId);
        columns.set(fieldId, null);
    }

    private ManifestDraft manifest(int fieldId) {
        ManifestDraft manifest = manifests.get(fieldId);
        if (manifest == null) {
            footprint.fields.add(fieldId);
            manifest = new ManifestDraft(storage, columns.get(fieldId), header.config(), fieldId, ids);
            manifests.put(fieldId, manifest);
        }
        return manifest;
    }

    @Override
    public @Nullable Rewrite successor(long fragmentId) {
        return rewrites.get(Rewrite.sourceKey(fragmentId));
    }

    @Override
    public @Nullable Rewrite origin(long fragmentId) {
        return rewrites.get(Rewrite.outputKey(fragmentId));
    }

    /** Counts this change as a compaction that moves rows, and returns the count. */
    public long newRewriteSequence() {
        if (header.rewrites() == base.header().rewrites()) {
            header = header.withNextRewrite();
        }
        return header.rewrites();
    }

    /** Forwarding entries. A change that edits them must change the header too, which is all that a rebase checks. */
    public TreeWriter<Rewrite> rewrites() {
        return rewrites;
    }

    @Override
    public @Nullable JobRecord job(long jobKey) {
        footprint.jobs.add(jobKey);
        return jobs.get(jobKey);
    }

    public void setJob(long jobKey, @Nullable JobRecord record) {
        footprint.jobs.add(jobKey);
        jobs.set(jobKey, record);
    }

    public TreeWriter<List<Tag>> tags() {
        footprint.everything = true;
        return tags;
    }

    public TreeWriter<List<KeyRecord>> keys() {
        footprint.everything = true;
        return keys;
    }

    /**
     * Notes that a file is being appended, and returns false if it has been before. The claim lies where the key that the file's id
     * makes would, and that key counts as one too.
     *
     * @param keep false if the change has that very key
     */
    public boolean claim(ObjectId file, boolean keep) {
        ChangeKey key = ChangeKey.generated(file);
        KeyRecord claim = KeyRecord.claim(key.check(), file.millis(), header.epoch());
        if (key.bucket(keys).stream()
                .anyMatch(record -> record.check() == key.check() || record.check() == claim.check())) {
            return false;
        }
        if (keep) {
            key.addTo(keys, claim, replaced -> false);
        } else {
            footprint.unclaimedSlots.add(key.slot());
        }
        return true;
    }

    /**
     * Says that the columns and jobs which the change writes will now rest. On a wide table their entries then leave the root,
     * where every later commit would copy them.
     */
    public void drain() {
        drains = true;
    }

    private <V> Tree<V> resting(TreeWriter<V> writer) {
        return drains ? writer.tree().drained(header.config().minorShape(), ids) : writer.tree();
    }

    /** Applies a change, and returns what it made of the base. */
    Rebase apply(Change change) {
        Effect effect = change.applyTo(this);
        if (scrubbed != null) {
            scrubbed.forEach(fieldId -> manifest(fieldId).scrub());
        }
        manifests.forEach((fieldId, manifest) -> manifest.finish().ifPresent(pointer -> columns.set(fieldId, pointer)));
        if (scrubbed != null) {
            fragments.scrub();
            columns.scrub();
        }
        State result = new State(
                header,
                nextFragmentId,
                maxStamp,
                fragments.tree(),
                resting(columns),
                rewrites.tree(),
                resting(jobs),
                tags.tree(),
                keys.tree());
        return new Rebase(storage, base, result, effect, footprint);
    }
}
