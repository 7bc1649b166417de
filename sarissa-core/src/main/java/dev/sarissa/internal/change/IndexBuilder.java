package dev.sarissa.internal.change;

import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.IndexWorkers;
import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.format.Content;
import dev.sarissa.internal.format.Effect;
import dev.sarissa.internal.format.RootContent;
import dev.sarissa.internal.model.FileColumn;
import dev.sarissa.internal.model.Fragment;
import dev.sarissa.internal.model.IndexFile;
import dev.sarissa.internal.model.TableSchema;
import dev.sarissa.internal.model.Values;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.table.Basis;
import dev.sarissa.internal.table.Handles;
import dev.sarissa.internal.table.TableContext;
import dev.sarissa.internal.tree.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Builds a declared index for the files that lack it, a group of fragments to each commit. What is left to do is read
 * from the entries themselves, so a build that was stopped resumes, and it follows compactions to their new fragments.
 */
public final class IndexBuilder {
    private static final int GROUP_FRAGMENTS = 1000;
    private static final long GROUP_ROWS = 64L << 20;

    /** A group grows with the workers, so that each has several files to do. */
    private static final int WORKERS_PER_GROUP = 16;

    private static final int GROUP_SCALE_MAX = 100;

    /** How often in a row a group is begun again after a cleanup. */
    private static final int SETBACKS_MAX = 3;

    private final TableContext table;
    private final ColumnIndex index;
    private final IndexWorkers workers;
    private final int groupScale;

    /** The last group's indexes. A file that serves many fragments serves near ones, and is so indexed only once. */
    private Map<Source, IndexFile> built = Map.of();

    private long nextFragmentId;

    /** A column of a data file. */
    private record Source(ObjectId file, int position) {
        static Source of(FileColumn column) {
            return new Source(column.file().id(), column.position());
        }
    }

    private record Group(List<Long> fragmentIds, Map<Source, FileColumn> files, long rows) {}

    public IndexBuilder(TableContext table, ColumnIndex index, IndexWorkers workers) {
        this.table = table;
        this.index = index;
        this.workers = workers;
        groupScale = Math.max(1, Math.min(GROUP_SCALE_MAX, workers.parallelism() / WORKERS_PER_GROUP));
    }

    /** The threads of this process, as workers. */
    public static IndexWorkers threadsOf(TableContext table) {
        return new IndexTask.Local(table);
    }

    /** Returns the last commit's version, and the rows that were indexed. */
    public Commit run(Commit declared) {
        Commit result = declared;
        int setbacks = 0;
        while (true) {
            RootContent latest = table.latest();
            checkDeclared(latest);
            long firstFragmentId = nextFragmentId;
            try {
                Group group = nextGroup(latest);
                if (group.fragmentIds().isEmpty()) {
                    return result;
                }
                built = build(group, latest.header().retention().cutoffMillis());
                Outcome outcome = table.committer()
                        .commit(attach(group, built, latest.header().epoch()));
                result = new Commit(outcome.version(), result.rows() + group.rows());
                setbacks = 0;
            } catch (ConflictException | StorageException e) {
                if (++setbacks > SETBACKS_MAX || !hasBeenCleanedSince(latest)) {
                    throw e;
                }
                nextFragmentId = firstFragmentId;
            }
        }
    }

    /** A cleanup may have deleted the files that a group was reading, or the indexes that it had not yet committed. */
    private boolean hasBeenCleanedSince(Content read) {
        return !table.latest().header().retention().equals(read.header().retention());
    }

    private Group nextGroup(Content content) {
        List<Long> fragmentIds = new ArrayList<>();
        Map<Source, FileColumn> files = new LinkedHashMap<>();
        long rows = 0;
        long rowsToRead = 0;
        Iterator<Entry<Fragment>> entries =
                content.fragmentsFrom(nextFragmentId).iterator();
        while (fragmentIds.size() < GROUP_FRAGMENTS * groupScale
                && rowsToRead < GROUP_ROWS * groupScale
                && entries.hasNext()) {
            Entry<Fragment> entry = entries.next();
            nextFragmentId = entry.key() + 1;
            long rowsBefore = rows;
            for (Values layer : content.layers(index.column().id(), entry.key(), entry.value())) {
                FileColumn file = layer.column();
                if (file.lacks(index.type())) {
                    rows += layer.rows().count();
                    rowsToRead += files.put(Source.of(file), file) == null
                            ? file.file().rows()
                            : 0;
                }
            }
            if (rows > rowsBefore) {
                fragmentIds.add(entry.key());
            }
        }
        return new Group(fragmentIds, files, rows);
    }

    private Map<Source, IndexFile> build(Group group, long cutoffMillis) {
        Map<Source, IndexFile> indexes = new HashMap<>();
        List<IndexWorkers.Task> tasks = new ArrayList<>();
        TableSchema column = new TableSchema(List.of(index.column()));
        group.files().forEach((source, file) -> {
            IndexFile earlier = built.get(source);
            if (earlier != null && earlier.id().millis() >= cutoffMillis) {
                indexes.put(source, earlier);
            } else {
                tasks.add(new IndexTask(table.address(), column, index.type(), file, cutoffMillis));
            }
        });
        for (IndexWorkers.Result handle : workers.execute(tasks)) {
            IndexTask.Built result = Handles.unwrap(handle, IndexTask.Built.class);
            if (result.index().type() == index.type()) {
                indexes.put(new Source(result.dataFile(), result.index().position()), result.index());
            }
        }
        if (!indexes.keySet().equals(group.files().keySet())) {
            throw new InvalidInputException("The workers must return one result for each task of the %s, and no other."
                    .formatted(index.detail()));
        }
        return indexes;
    }

    /** An index goes only to entries that still name the file that it was built from. */
    private Change attach(Group group, Map<Source, IndexFile> indexes, long epoch) {
        long startMillis = indexes.values().stream()
                .mapToLong(file -> file.id().millis())
                .min()
                .orElseThrow();
        UnaryOperator<FileColumn> edit =
                file -> file.lacks(index.type()) ? file.withIndex(index.type(), indexes.get(Source.of(file))) : file;
        return Change.of(Operation.INDEX, index.detail(), draft -> {
            Basis.checkFiles(draft.header(), Operation.INDEX, epoch, startMillis);
            checkDeclared(draft);
            group.fragmentIds().forEach(id -> index.edit(draft, id, edit));
            return new Effect(group.rows(), group.fragmentIds().size());
        });
    }

    private void checkDeclared(Content content) {
        if (!index.isDeclared(content)) {
            throw new ConflictException(
                    "Another change has dropped the %s while it was being built.".formatted(index.detail()));
        }
    }
}
