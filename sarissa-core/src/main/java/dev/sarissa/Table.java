package dev.sarissa;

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
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A handle on a table. It is thread-safe, holds no version and needs no closing.
 *
 * <p>Every change is atomic, and is rebased over other writers' commits without help. It fails with a {@link
 * ConflictException} only when it cannot be applied correctly. Readers that are passed in are read to their end and
 * left for the caller to close.
 */
public interface Table {
    /** Where the table lives, as an absolute path or a URI. */
    String location();

    /** Tells this table from every other that is ever at its location. */
    String id();

    /** The newest version. */
    Snapshot latest();

    /** A version by its number. The first is 1. */
    Snapshot version(long version);

    /** The newest version committed at or before {@code time}. */
    Snapshot asOf(Instant time);

    /** The version that a tag names. */
    Snapshot tagged(String tag);

    /** The retained versions, newest first, read as the stream advances. */
    Stream<Version> history();

    /**
     * A view of this table whose change carries an idempotency key. The first change with a key applies. A repeat, from
     * any process, changes nothing and returns the first one's result, until cleanup expires the version it made. That result
     * says that it is {@linkplain Commit#repeated repeated}. If a restore has undone the first change, a repeat is refused.
     */
    Table withKey(String key);

    /** Appends rows with default options. */
    default Commit append(ArrowReader rows) {
        return append(rows, WriteOptions.defaults());
    }

    /**
     * Appends rows. Columns and the fields of structs match by name, and nullable ones may be left out. Values are cast to
     * their column's type, and the write is refused if that would change one.
     */
    Commit append(ArrowReader rows, WriteOptions options);

    /**
     * Appends rows without first looking for the latest version, which saves a short append half of its time on a distant
     * store. It returns nothing, and adds nothing, if the schema has changed since the session last saw it or the rows
     * are refused. Give them to {@link #append} then, under the same {@linkplain #withKey key}.
     */
    Optional<Commit> tryAppend(ArrowReader rows, WriteOptions options);

    /**
     * Appends fragments that {@link #writer} wrote. Committing the same set again changes nothing.
     *
     * @throws InvalidInputException if one of them has been appended in another set, or under another key
     */
    Commit append(Collection<NewFragment> fragments);

    /** Appends fragments that have rows but no files, for a table that jobs build column by column. */
    Commit appendEmpty(long rows, WriteOptions options);

    /** Replaces all rows, with default options. */
    default Commit overwrite(ArrowReader rows) {
        return overwrite(rows, WriteOptions.defaults());
    }

    /** Replaces all rows, keeping the schema. */
    Commit overwrite(ArrowReader rows, WriteOptions options);

    /** Replaces all rows with fragments that {@link #writer} wrote. */
    Commit overwrite(Collection<NewFragment> fragments);

    /** A writer of fragments for the latest schema. It can be sent to other machines. */
    FragmentWriter writer(WriteOptions options);

    /**
     * Prepares an overwrite that also replaces the schema, and the cluster and summary columns. All its columns are new
     * ones, whatever their names. History, node sizes and the coordinator stay.
     */
    NewTable prepareReplacement(Schema schema, TableOptions options);

    /** Adds a nullable column that reads as null. No data file is written. */
    Commit addColumn(Field field);

    /** Renames a column. Files and running jobs are not affected. */
    Commit renameColumn(String name, String newName);

    /** Drops a column. A later column of the same name is a different one. */
    Commit dropColumn(String name);

    /**
     * Declares an index, which every new file of the column then gets, and builds it for the files that lack it. The
     * build takes several commits, and the same call resumes it. Other writers and open jobs are not disturbed.
     *
     * @return the rows that it was built for now. A small file needs no zone map, so its rows do not count
     */
    Commit createIndex(String column, IndexType type);

    /** The same, with the index files built by other machines. */
    Commit createIndex(String column, IndexType type, WorkerPool workers);

    /** Drops an index, in several commits. Cleanup deletes its files once no retained version has it. */
    Commit dropIndex(String column, IndexType type);

    /** Starts describing a job, or resuming the open job of this name. */
    JobBuilder job(String name);

    /**
     * Describes the job that brings a computed column up to date, from its definition. Its columns have the names that
     * the function knew, whatever they are called now. {@link Snapshot#computedColumns} gives the order for several.
     */
    JobBuilder refreshing(String column);

    /**
     * The open job of this name, or the one that last finished under it if cleanup has not removed it.
     *
     * @throws NotFoundException if there is none
     */
    Job openJob(String name);

    /** The open jobs, by name. */
    List<Job> jobs();

    /** Publishes jobs, and fails if another job has published the same cells meanwhile. */
    default Commit publish(Job... jobs) {
        return publish(List.of(jobs), OnConflict.FAIL);
    }

    /**
     * Makes what the jobs have staged so far visible, in one version, all or nothing. Rows whose inputs have changed
     * since they were read are left pending. A job that has nothing left pending finishes.
     */
    Commit publish(List<Job> jobs, OnConflict onConflict);

    /**
     * The rows of the jobs' pinned version, with everything that they have staged. It can be read, not changed. The states of
     * its computed cells are those of the published values.
     */
    Snapshot staged(Job... jobs);

    /**
     * Replaces a column in some fragments, in one commit.
     *
     * @param read the version that the values were made for
     * @param column a column of that version
     * @param values for each fragment id, one value for each of its rows in {@code read}, in scan order
     */
    Commit replaceColumn(Snapshot read, String column, Map<Long, ArrowReader> values);

    /** Deletes the rows of the latest version that match an SQL predicate. */
    default Commit delete(String predicate) {
        return delete(latest().scan().where(predicate));
    }

    /** Deletes the rows of a scan. It conflicts if a column that the scan filters on has since changed in them. */
    Commit delete(Scan rows);

    /**
     * Assigns {@code columns} in the rows of a scan, writing those cells alone. The function gets the scan's columns.
     * It conflicts if a cell that was read or assigned has since changed.
     */
    Commit update(Scan rows, List<String> columns, BatchFunction function);

    /**
     * Joins rows to the table by key, and updates, deletes or inserts them, in one commit. Only cells that differ are written,
     * and a null leaves a computed cell as it is. Every row of the table that has a given key matches. If another change gets in
     * its way, it joins again, so racing merges leave one row for a key.
     *
     * @param rows the key columns and any others, which are cast as in an append. They may be larger than memory
     * @throws InvalidInputException naming the row, if a key is null or repeated or a value does not fit. Nothing is changed
     */
    MergeReport merge(ArrowReader rows, MergeOptions options);

    /** An editor of the rows of a version. It can be sent to other machines. */
    RowEditor editor(Snapshot read);

    /**
     * Commits an {@link #editor}'s deletions and assignments together with new rows. It conflicts if a cell that was
     * read or assigned has since changed in an edited row. New rows may stand for deleted ones, so an edit that adds
     * rows also conflicts if another change has deleted a row that it deletes, or written a new column in it.
     *
     * @param read the version that the editor was made for
     * @param inputs the columns that chose the rows or fed the new values
     * @param edits what the editor's sinks returned
     * @param inserted fragments that {@link #writer} wrote
     */
    Commit edit(
            Snapshot read, List<String> inputs, Collection<RowEditor.Result> edits, Collection<NewFragment> inserted);

    /**
     * The same for a join. It also conflicts if a row that matches an inserted one has come since {@code read}, so racing joins leave
     * one row for a key, and if an edited row has been replaced by another that matches. A row that has come, or whose joined columns
     * have been written, counts as a match unless it differs in a key. So with no keys, every such row does. A null equals a null.
     *
     * @param keys columns in which two rows that match the same source row are sure to be equal
     * @param joined the other columns of the condition, of any type
     */
    Commit edit(
            Snapshot read,
            List<String> inputs,
            Collection<RowEditor.Result> edits,
            Collection<NewFragment> inserted,
            List<String> keys,
            List<String> joined);

    /** Compacts the table on this machine, with default options. */
    default CompactionReport compact() {
        return compaction(CompactionOptions.defaults()).run();
    }

    /** Prepares a compaction of the latest version. */
    Compaction compaction(CompactionOptions options);

    /** Translates the row addresses of {@code version} to those of the latest version. */
    RowMap rowMap(long version);

    /** The tags and the versions that they name. */
    SortedMap<String, Long> tags();

    /** Names a version, and keeps it from cleanup. */
    Commit tag(String name, long version);

    /** Removes a tag. */
    Commit deleteTag(String name);

    /**
     * Writes a version as a Lance dataset, or as the next version of an earlier export of this table. Unless it is a
     * copy, the dataset points at the table's files, and a tag that starts with {@code export:} pins the version.
     */
    ExportReport export(String dataset, ExportOptions options);

    /** Removes the pins of all exports to a location. Cleanup may then delete files that the dataset points at. */
    Commit unpinExport(String dataset);

    /** Commits a new version with the schema and rows of an earlier one. */
    Commit restore(long version);

    /**
     * Takes the values, definitions and states of some columns back to an earlier version, and leaves all else alone. No data is
     * written. Rows that came later keep their values. A column that has been dropped since comes back as a new one.
     */
    Commit restore(long version, List<String> columns);

    /** What has changed after a version, up to the latest. */
    Changes changes(long since);

    /** What has changed after one version, up to another. */
    Changes changes(long since, long until);

    /**
     * Erases deleted rows, overwritten cells and dropped columns. It rewrites each file that holds any, removes them from the
     * metadata, and cleans up. It looks at every file's entry. The report names whatever may still hold them.
     */
    PurgeReport purge(PurgeOptions options);

    /** The same, with the files rewritten by other machines. */
    PurgeReport purge(PurgeOptions options, WorkerPool workers);

    /**
     * Expires the versions that were replaced more than {@code olderThan} ago, and deletes the files that nothing
     * needs. Tagged versions and open jobs are kept. Other writes that began before that time are refused.
     */
    CleanupReport cleanup(Duration olderThan);

    /** Reports what {@link #cleanup} would delete, and changes nothing. */
    CleanupReport cleanupDryRun(Duration olderThan);

    /** What orders the table's commits: {@code "storage"}, or a coordinator's URL without credentials. */
    String coordinator();

    /**
     * Hands the table to {@code "storage"} or to a {@code postgresql://host:port/database} URL. Running writers follow,
     * and lose no commit. This also makes a copy of a coordinated table writable.
     */
    Commit switchCoordinator(String coordinator);

    /** Records block checksums, on the threads of this process. */
    default ChecksumReport checksum() {
        return checksum(ChecksumOptions.defaults());
    }

    /**
     * Records block checksums for each file of the latest version that lacks them: those that were imported, or written
     * before files held their own. Reads then check what they fetch from it. This commits as it goes, conflicts with
     * nothing, and resumes if it is called again. With nothing to do it makes no version.
     *
     * @throws CorruptTableException if a file is missing or damaged, once all the others are done
     */
    ChecksumReport checksum(ChecksumOptions options);

    /** Reads every retained file, and checks every structure and checksum. */
    VerifyReport verify();
}
