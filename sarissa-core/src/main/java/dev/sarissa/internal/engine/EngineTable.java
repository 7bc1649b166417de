package dev.sarissa.internal.engine;

import dev.sarissa.BatchFunction;
import dev.sarissa.Changes;
import dev.sarissa.ChecksumOptions;
import dev.sarissa.ChecksumReport;
import dev.sarissa.CleanupReport;
import dev.sarissa.Commit;
import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.IndexType;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.MergeOptions;
import dev.sarissa.MergeReport;
import dev.sarissa.NewFragment;
import dev.sarissa.OnConflict;
import dev.sarissa.PurgeOptions;
import dev.sarissa.PurgeReport;
import dev.sarissa.RowMap;
import dev.sarissa.Scan;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.VerifyReport;
import dev.sarissa.Version;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Handover;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.history.ColumnRestore;
import dev.sarissa.internal.history.Pairing;
import dev.sarissa.internal.history.TableChanges;
import dev.sarissa.internal.interchange.ExportPins;
import dev.sarissa.internal.job.JobRequest;
import dev.sarissa.internal.job.Jobs;
import dev.sarissa.internal.maintenance.cleanup.BesideFiles;
import dev.sarissa.internal.maintenance.cleanup.Cleanup;
import dev.sarissa.internal.maintenance.cleanup.Purge;
import dev.sarissa.internal.maintenance.cleanup.Verification;
import dev.sarissa.internal.maintenance.compaction.TableCompaction;
import dev.sarissa.internal.merge.KeyGuard;
import dev.sarissa.internal.merge.Merge;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.Tag;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.scan.TableSnapshot;
import dev.sarissa.internal.write.Append;
import dev.sarissa.internal.write.BlindAppend;
import dev.sarissa.internal.write.Checksummer;
import dev.sarissa.internal.write.ColumnIndex;
import dev.sarissa.internal.write.CommittedReads;
import dev.sarissa.internal.write.Edit;
import dev.sarissa.internal.write.EditShare;
import dev.sarissa.internal.write.IndexBuilder;
import dev.sarissa.internal.write.RowWriter;
import dev.sarissa.internal.write.SchemaChanges;
import dev.sarissa.internal.write.TableEditor;
import dev.sarissa.internal.write.UpdateWriter;
import dev.sarissa.internal.write.VersionChanges;
import dev.sarissa.internal.write.WrittenFragment;
import dev.sarissa.work.NewTable;
import dev.sarissa.work.RowEditor;
import dev.sarissa.work.WorkerPool;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a table.
 *
 * @param key the caller's key for the handle's change, if it has one
 */
public record EngineTable(
        Engine session, TableContext context, @Nullable ChangeKey key) implements Table {
    @Override
    public String location() {
        return context.storage().location();
    }

    @Override
    public String id() {
        return context.address().id().toString();
    }

    @Override
    public Snapshot latest() {
        return TableSnapshot.of(context, context.latest());
    }

    @Override
    public Snapshot version(long version) {
        return TableSnapshot.of(context, context.version(version));
    }

    @Override
    public Snapshot asOf(Instant time) {
        return TableSnapshot.of(context, context.asOf(time));
    }

    @Override
    public Snapshot tagged(String name) {
        long version =
                VersionChanges.tagged(name, context.log().latest().state().tags());
        return TableSnapshot.of(context, context.stillRetained(context.log().read(version)));
    }

    @Override
    public Stream<Version> history() {
        long now = context.environment().nowMillis();
        return context.log()
                .history()
                .map(root -> new Version(root.version(), Instant.ofEpochMilli(root.timeBy(now)), root.changes()));
    }

    @Override
    public Table withKey(String text) {
        return new EngineTable(session, context, ChangeKey.of(text));
    }

    KeyedCommits commits() {
        return new KeyedCommits(context, key);
    }

    @Override
    public Commit append(ArrowReader rows, WriteOptions options) {
        return write(Operation.APPEND, rows, options);
    }

    @Override
    public Optional<Commit> tryAppend(ArrowReader rows, WriteOptions options) {
        return BlindAppend.attempt(context, rows, options, commits().nextKey());
    }

    @Override
    public Commit overwrite(ArrowReader rows, WriteOptions options) {
        return write(Operation.OVERWRITE, rows, options);
    }

    private Commit write(Operation operation, ArrowReader rows, WriteOptions options) {
        return commits().commit(operation, () -> {
            RowWriter writer = writer(options);
            return WrittenFragment.change(operation, writer.write(context, rows), writer.epoch());
        });
    }

    @Override
    public Commit append(Collection<NewFragment> fragments) {
        return commits().commitWritten(Operation.APPEND, fragments);
    }

    @Override
    public Commit overwrite(Collection<NewFragment> fragments) {
        return commits().commitWritten(Operation.OVERWRITE, fragments);
    }

    @Override
    public Commit appendEmpty(long rows, WriteOptions options) {
        return commits()
                .commit(Operation.APPEND, () -> Append.empty(context.latest(), rows, options.rowsPerFragment()));
    }

    @Override
    public RowWriter writer(WriteOptions options) {
        Root latest = context.log().latest();
        context.committer().checkWritable(latest);
        return RowWriter.of(context, latest.header(), options);
    }

    @Override
    public NewTable prepareReplacement(Schema schema, TableOptions options) {
        return Replacement.of(this, schema, options);
    }

    @Override
    public Commit addColumn(Field field) {
        return commits().commit(Operation.ADD_COLUMN, () -> SchemaChanges.add(context.latest(), field));
    }

    @Override
    public Commit renameColumn(String name, String newName) {
        return commits().commit(Operation.RENAME_COLUMN, () -> SchemaChanges.rename(context.latest(), name, newName));
    }

    @Override
    public Commit dropColumn(String name) {
        return commits().commit(Operation.DROP_COLUMN, () -> SchemaChanges.drop(context.latest(), name));
    }

    @Override
    public Commit createIndex(String column, IndexType type) {
        return createIndex(column, type, null);
    }

    @Override
    public Commit createIndex(String column, IndexType type, @Nullable WorkerPool workers) {
        ColumnIndex index = ColumnIndex.of(context.latest(), column, type);
        Commit declared = commits().commit(Operation.INDEX, index::declare);
        // A repeat under a key must not bring back, or fail on, an index that has been dropped since.
        return key != null && !index.isDeclared(context.latest())
                ? declared
                : new IndexBuilder(context, index).run(declared, workers);
    }

    @Override
    public Commit dropIndex(String column, IndexType type) {
        RootContent latest = context.latest();
        ColumnIndex index = ColumnIndex.of(latest, column, type);
        return index.detach(
                context,
                commits()
                        .commit(
                                Operation.DROP_INDEX,
                                () -> index.requireIn(latest).undeclare()));
    }

    @Override
    public JobBuilder job(String name) {
        return JobRequest.named(context, name);
    }

    @Override
    public JobBuilder refreshing(String column) {
        return JobRequest.refreshing(context, column);
    }

    @Override
    public Job openJob(String name) {
        return new Jobs(context).open(name);
    }

    @Override
    public List<Job> jobs() {
        return new Jobs(context).list();
    }

    @Override
    public Commit publish(List<Job> jobs, OnConflict onConflict) {
        return new Jobs(context).publish(jobs, onConflict, key);
    }

    @Override
    public Snapshot staged(Job... jobs) {
        return new Jobs(context).staged(List.of(jobs));
    }

    @Override
    public Commit replaceColumn(Snapshot read, String column, Map<Long, ArrowReader> values) {
        return commits()
                .commit(
                        Operation.PUBLISH,
                        () -> Edit.replacing(context, CommittedReads.content(context, read), column, values));
    }

    @Override
    public Commit delete(Scan rows) {
        return commits().commit(Operation.DELETE, () -> Edit.deleting(CommittedReads.scan(context, rows)));
    }

    @Override
    public Commit update(Scan rows, List<String> columns, BatchFunction function) {
        return commits()
                .commit(
                        Operation.UPDATE,
                        () -> UpdateWriter.write(CommittedReads.scan(context, rows), columns, function));
    }

    @Override
    public RowEditor editor(Snapshot read) {
        return TableEditor.of(context, CommittedReads.content(context, read));
    }

    @Override
    public Commit edit(
            Snapshot read, List<String> inputs, Collection<RowEditor.Result> edits, Collection<NewFragment> inserted) {
        return edit(read, inputs, edits, inserted, List.of(), List.of());
    }

    @Override
    public Commit edit(
            Snapshot read,
            List<String> inputs,
            Collection<RowEditor.Result> edits,
            Collection<NewFragment> inserted,
            List<String> keys,
            List<String> joined) {
        RootContent content = CommittedReads.content(context, read);
        List<WrittenFragment> fragments = WrittenFragment.of(context, inserted);
        Edit edit = EditShare.combine(context, content, content.schema(), inputs, edits, fragments);
        List<Column> keyColumns = keys.stream().map(content.schema()::require).toList();
        List<Column> others = joined.stream().map(content.schema()::require).toList();
        KeyGuard guard = new KeyGuard(context, content, keyColumns, others, edit, fragments);
        return commits().once(edit.operation(), changeKey -> guard.commit(edit, changeKey));
    }

    @Override
    public MergeReport merge(ArrowReader rows, MergeOptions options) {
        return Merge.report(
                commits().outcome(Operation.MERGE, changeKey -> Merge.run(session, context, rows, options, changeKey)));
    }

    @Override
    public Compaction compaction(CompactionOptions options) {
        return new TableCompaction(context, context.latest(), options, key);
    }

    @Override
    public RowMap rowMap(long version) {
        return Pairing.rowMap(context, context.version(version), context.latest());
    }

    @Override
    public SortedMap<String, Long> tags() {
        SortedMap<String, Long> tags = new TreeMap<>();
        Tag.all(context.log().latest().state().tags()).forEach(tag -> tags.put(tag.name(), tag.version()));
        return tags;
    }

    @Override
    public Commit tag(String name, long version) {
        return commits()
                .commit(
                        Operation.TAG,
                        () -> VersionChanges.tag(
                                ExportPins.checkNotPin(name),
                                context.version(version).root().version()));
    }

    @Override
    public Commit deleteTag(String name) {
        return commits().commit(Operation.DELETE_TAG, () -> VersionChanges.deleteTag(name));
    }

    @Override
    public ExportReport export(String dataset, ExportOptions options) {
        return session.export(context, dataset, options);
    }

    @Override
    public Commit unpinExport(String dataset) {
        return commits()
                .commit(
                        Operation.DELETE_TAG,
                        () -> ExportPins.removeAll(session.store(dataset).location()));
    }

    @Override
    public Commit restore(long version) {
        return commits()
                .commit(
                        Operation.RESTORE,
                        () -> VersionChanges.restore(context.version(version).root()));
    }

    @Override
    public Commit restore(long version, List<String> columns) {
        return commits()
                .once(
                        Operation.RESTORE_COLUMNS,
                        changeKey -> new ColumnRestore(context, context.version(version), columns).run(changeKey));
    }

    @Override
    public Changes changes(long since) {
        return TableChanges.between(context, context.version(since), context.latest());
    }

    @Override
    public Changes changes(long since, long until) {
        return TableChanges.between(context, context.version(since), context.version(until));
    }

    @Override
    public PurgeReport purge(PurgeOptions options) {
        return new Purge(context, session::store, Compaction::run).run(options);
    }

    @Override
    public PurgeReport purge(PurgeOptions options, WorkerPool workers) {
        return new Purge(context, session::store, compaction -> compaction.run(workers)).run(options);
    }

    @Override
    public String coordinator() {
        return Handover.address(context.log().latest().coordinator());
    }

    @Override
    public Commit switchCoordinator(String coordinator) {
        return new Handover(context.storage(), context.log(), context.committer())
                .to(coordinator, commits().nextKey())
                .toCommit();
    }

    @Override
    public CleanupReport cleanup(Duration olderThan) {
        return new Cleanup(context, false).run(olderThan);
    }

    @Override
    public CleanupReport cleanupDryRun(Duration olderThan) {
        return new Cleanup(context, true).run(olderThan);
    }

    @Override
    public ChecksumReport checksum(ChecksumOptions options) {
        Checksummer checksummer = new Checksummer(context, options);
        if (options.repair()) {
            BesideFiles.visit(context, checksummer::repair);
        }
        return checksummer.run();
    }

    @Override
    public VerifyReport verify() {
        return new Verification(session.uncached(context.address())).run();
    }

    @Override
    public String toString() {
        return location();
    }
}
