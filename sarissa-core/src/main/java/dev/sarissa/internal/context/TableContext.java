package dev.sarissa.internal.context;

import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.commit.ChangeReader;
import dev.sarissa.internal.commit.Committer;
import dev.sarissa.internal.commit.Coordinators;
import dev.sarissa.internal.commit.Expiry;
import dev.sarissa.internal.commit.RootLog;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.index.NewFiles;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.Tag;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.scan.batch.SliceReader;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table in one session. All handles on the table share it, which is what groups their commits.
 *
 * @param origin the shared one, if this is an author's view of it. The session forgets a table that nothing refers to
 */
public record TableContext(
        TableStorage storage,
        RootLog log,
        Committer committer,
        DataFiles files,
        @Nullable TableContext origin) {
    public static TableContext of(
            TableStorage storage, DataFiles files, Coordinators coordinators, ChangeReader reader) {
        RootLog log = new RootLog(storage);
        return new TableContext(storage, log, new Committer(storage, log, coordinators, reader), files, null);
    }

    public TableContext by(String author) {
        return author.isEmpty() ? this : new TableContext(storage, log, committer.by(author), files, this);
    }

    public TableAddress address() {
        return new TableAddress(storage.location(), storage.layout().tableId());
    }

    public Environment environment() {
        return storage.environment();
    }

    public SliceReader reader() {
        return new SliceReader(files, storage, environment().executor());
    }

    public NewFiles newFiles() {
        return new NewFiles(files, storage.objects(), this::explain);
    }

    /**
     * Explains the failure of a file's writer, if a cleanup has caused it:
     *
     * <ol>
     *   <li>An append starts to write a file, which no version and no job names yet.
     *   <li>A cleanup with a short age deletes the unfinished file, since it began before the cutoff.
     *   <li>The store fails the next write, and says only that a temporary file or an upload has vanished.
     * </ol>
     *
     * <p>The append's commit would have been refused for that same cutoff, so the writer reports the commit's conflict.
     */
    private SarissaException explain(ObjectId file, StorageException failure) {
        if (file.owner() != ObjectId.NO_OWNER
                || !Expiry.ofFilesFrom(file.millis()).explains(failure, log)) {
            return failure;
        }
        ConflictException conflict = ReadVersions.beganBeforeCutoff("write");
        conflict.addSuppressed(failure);
        return conflict;
    }

    public RootContent latest() {
        return content(log.latest());
    }

    public RootContent content(Root root) {
        return new RootContent(storage, root);
    }

    /** A version that is retained, or tagged. */
    public RootContent version(long version) {
        Root latest = log.latest();
        if (version < 1 || version > latest.version()) {
            throw new NotFoundException("The table at %s has no version %d. Its latest is %d."
                    .formatted(storage.location(), version, latest.version()));
        }
        checkRetained(version, latest.header(), latest.state().tags());
        return version == latest.version() ? content(latest) : stillRetained(log.read(version));
    }

    /**
     * Checks a root that was read by its number, which may not be the root that was committed under it:
     *
     * <ol>
     *   <li>A writer makes its version 8, and stalls before the put.
     *   <li>Another commits version 8, and later a cleanup deletes that.
     *   <li>The stalled put arrives, and succeeds.
     * </ol>
     *
     * <p>A number that is still retained after the read was never freed, so its root is the real one.
     */
    public RootContent stillRetained(Root root) {
        if (!log.isAboveFloor(root)) {
            Root latest = log.latest();
            checkRetained(root.version(), latest.header(), latest.state().tags());
        }
        return content(root);
    }

    /** The version that was the latest at a time. */
    public RootContent asOf(Instant time) {
        Root latest = log().latest();
        long millis = time.isAfter(Instant.ofEpochMilli(latest.timeMillis()))
                ? latest.timeMillis()
                : time.isBefore(Instant.EPOCH) ? -1 : time.toEpochMilli();
        long now = environment().nowMillis();
        Root root = log().asOf(latest, millis, now).orElseThrow(() -> {
            Root oldest = log().read(latest.retention().floor());
            return new NotFoundException(
                    "The table has no version from %s or earlier. Its oldest, version %d, is from %s."
                            .formatted(time, oldest.version(), Instant.ofEpochMilli(oldest.timeBy(now))));
        });
        return stillRetained(root);
    }

    public static void checkRetained(long version, Header header, Tree<List<Tag>> tags) {
        long floor = header.retention().floor();
        if (version < floor && Tag.all(tags).noneMatch(tag -> tag.version() == version)) {
            throw new NotFoundException(
                    "Version %d has been expired by cleanup. The oldest version is %d.".formatted(version, floor));
        }
    }

    /** Checks that something which was made for a table belongs to this one. */
    public void checkOwns(TableAddress other, String what) {
        if (!other.id().equals(storage.layout().tableId())) {
            throw new InvalidInputException("The %s was made for another table (at %s), not for the one now at %s."
                    .formatted(what, other.location(), storage.location()));
        }
    }
}
