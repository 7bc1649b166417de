package dev.sarissa.internal.write;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ChecksumOptions;
import dev.sarissa.ChecksumReport;
import dev.sarissa.Commit;
import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.UncheckedFiles;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Records block checksums beside the files that lack them.
 *
 * <p>Its commits conflict with nothing. They move no row and raise no stamp. And cleanup keeps a file's checksums for as
 * long as it keeps the file, whether or not an entry mentions them yet, so if an entry still names the file when the
 * change is applied, the checksums that were written for it are still there.
 */
public final class Checksummer implements Attachment<ChecksumTask.Built> {
    /** A stopped run loses no finished file, so groups can be large enough for many workers with the largest files. */
    private static final double GROUP_BYTES = 256L << 30;

    private static final int DAMAGED_FILES_MAX = 1000;

    private final TableContext table;
    private final LongConsumer listener;
    private final FileWorkers<ChecksumTask.Built> workers;

    /** The files that tasks could not read, with the fragments that named them. */
    private final Map<ObjectId, Suspect> suspects = new LinkedHashMap<>();

    /** The errors of the files that a repair could not read. */
    private final List<String> unrepaired = new ArrayList<>();

    private long filesRead;
    private long bytesRead;

    private record Suspect(String damage, Set<Long> fragmentIds) {}

    public Checksummer(TableContext table, ChecksumOptions options) {
        this.table = table;
        listener = options.listener();
        workers = new FileWorkers<>(table, options.workers().orElse(null), ChecksumTask.Built.class, this::count);
    }

    /** Does every file of the latest version, and then throws if any that it has met was damaged. */
    public ChecksumReport run() {
        RootContent latest = table.latest();
        table.committer().checkWritable(latest.root());
        Commit last = new FilePass<>(this, workers)
                .run(table, new Commit(latest.root().version(), 0));
        checkNoneDamaged();
        return report(last.version());
    }

    /** The same for a version that is being drafted, which keeps what was done if this throws. */
    public void runIn(Draft draft) {
        FilePass<ChecksumTask.Built> pass = new FilePass<>(this, workers);
        for (Optional<Change> group = pass.next(draft); group.isPresent(); group = pass.next(draft)) {
            group.get().applyTo(draft);
            review(draft);
        }
        checkNoneDamaged();
    }

    /**
     * Records again the checksums beside these different files, where they are lost or damaged. No entry changes.
     *
     * @return whether no file so far was itself damaged. {@link #run} reports those
     */
    public boolean repair(List<DataFile> files) {
        List<ChecksumTask> tasks = files.stream()
                .map(file -> new ChecksumTask(table.address(), file))
                .toList();
        workers.execute(tasks, detail()).values().stream()
                .flatMap(result -> Stream.ofNullable(result.damage()))
                .limit(DAMAGED_FILES_MAX - unrepaired.size())
                .forEach(unrepaired::add);
        return unrepaired.isEmpty();
    }

    @Override
    public String detail() {
        return "block checksums";
    }

    /**
     * Clears the suspects that the table no longer needs. If a compaction replaced a file and a cleanup deleted it while a
     * task was reading it, the task saw damage, but no entry names that file now.
     */
    @Override
    public void review(Content content) {
        int kept = 0;
        for (Iterator<Map.Entry<ObjectId, Suspect>> each = suspects.entrySet().iterator(); each.hasNext(); ) {
            Map.Entry<ObjectId, Suspect> suspect = each.next();
            if (kept < DAMAGED_FILES_MAX
                    && suspect.getValue().fragmentIds().stream().anyMatch(id -> names(content, id, suspect.getKey()))) {
                kept++;
            } else {
                each.remove();
            }
        }
    }

    private static boolean names(Content content, long fragmentId, ObjectId file) {
        Fragment fragment = content.fragment(fragmentId);
        return fragment != null
                && UncheckedFiles.in(content, fragmentId, fragment).stream()
                        .anyMatch(use -> use.file().id().equals(file));
    }

    @Override
    public List<Need> needs(Content content, long fragmentId, Fragment fragment) {
        return UncheckedFiles.in(content, fragmentId, fragment).stream()
                .map(use -> new Need(
                        fragmentId,
                        use.fieldId(),
                        use.rows(),
                        new ChecksumTask(table.address(), use.file()),
                        use.file().bytes() / GROUP_BYTES))
                .toList();
    }

    @Override
    public Change attach(Content read, List<Need> needs, Map<FileTask.Target, ChecksumTask.Built> built) {
        Set<ObjectId> done = new HashSet<>();
        Map<Long, Set<Integer>> fieldIds = new TreeMap<>();
        for (Need need : needs) {
            ChecksumTask.Built result = requireNonNull(built.get(need.task().target()));
            String damage = result.damage();
            if (damage == null) {
                done.add(result.file().id());
                fieldIds.computeIfAbsent(need.fragmentId(), id -> new TreeSet<>())
                        .add(need.fieldId());
            } else {
                suspects.computeIfAbsent(result.file().id(), id -> new Suspect(damage, new TreeSet<>()))
                        .fragmentIds()
                        .add(need.fragmentId());
            }
        }
        UnaryOperator<DataFile> edit =
                file -> done.contains(file.id()) ? file.withBlocks(DataFile.Blocks.BESIDE) : file;
        return Change.of(Operation.CHECKSUM, "", draft -> {
            fieldIds.forEach((fragmentId, ids) -> ids.forEach(fieldId -> edit(draft, fragmentId, fieldId, edit)));
            return new Effect(0, fieldIds.size());
        });
    }

    private static void edit(Draft draft, long fragmentId, int fieldId, UnaryOperator<DataFile> edit) {
        Fragment fragment = draft.fragment(fragmentId);
        if (fragment == null) {
            return;
        }
        if (fieldId == BirthFile.UNUSED) {
            draft.setFragment(fragmentId, fragment.withFiles(edit));
        } else {
            Patches.editFiles(draft, fieldId, fragmentId, column -> column.withFile(edit.apply(column.file())));
        }
    }

    private void checkNoneDamaged() {
        List<String> errors = Stream.concat(
                        unrepaired.stream(), suspects.values().stream().map(Suspect::damage))
                .toList();
        if (!errors.isEmpty()) {
            throw new CorruptTableException("%s Block checksums were recorded for all files but %s."
                    .formatted(errors.get(0), errors.size() == 1 ? "that one" : "it and others, which verify names"));
        }
    }

    private void count(ChecksumTask.Built result) {
        DataFile file = result.file();
        if (result.wasRead()) {
            synchronized (this) {
                filesRead++;
                bytesRead += file.bytes();
            }
        }
        if (file.lacksBlockChecksums()) {
            listener.accept(file.bytes());
        }
    }

    private synchronized ChecksumReport report(long version) {
        return new ChecksumReport(version, filesRead, bytesRead);
    }
}
