package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.Commit;
import dev.sarissa.Job;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.internal.commit.RootLog;
import dev.sarissa.internal.computed.CellReads;
import dev.sarissa.internal.computed.CellStates;
import dev.sarissa.internal.computed.ColumnCells;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.tree.Difference;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps the model in step with the table. At the very moment that a root is stored, it applies the intent behind it to
 * the model, reads the new version through a session that has no faults, and compares the two.
 */
final class Oracle {
    private final Journal journal;
    private final Table table;
    private final List<ModelTable> versions = new ArrayList<>();
    private final Set<Long> usedRowIds = new HashSet<>();
    private final List<ModelJob> jobs = new ArrayList<>();
    private Sighting lastSeen;
    private RootContent previousContent;
    private long floor = 1;
    private long cutoffMillis;
    private long lastCleanup;

    /** The table must be new, and empty. */
    Oracle(Journal journal, Table table, List<String> columns) {
        this.journal = journal;
        this.table = table;
        ModelTable first = new ModelTable(1);
        columns.forEach(first::addColumn);
        versions.add(first);
        previousContent = content(1);
    }

    Table table() {
        return table;
    }

    ModelTable latest() {
        return versions.get(versions.size() - 1);
    }

    ModelTable at(long version) {
        return versions.get((int) version - 1);
    }

    Stream<ModelTable> since(long version) {
        return versions.subList((int) version - 1, versions.size()).stream();
    }

    /** Every job that there has been, oldest first. */
    List<ModelJob> jobs() {
        return jobs;
    }

    void begun(ModelJob job) {
        jobs.add(job);
        checkOpenJobs();
    }

    /** The table lists the model's open jobs and no other, and no two of them share a name. */
    void checkOpenJobs() {
        List<Job> listed = table.jobs().stream()
                .filter(job -> !ModelFunction.isOne(job.description()))
                .toList();
        List<String> found = listed.stream().map(Job::description).sorted().toList();
        List<String> open = jobs.stream()
                .filter(job -> job.isOpenAt(latest().version))
                .map(job -> job.spec.description())
                .sorted()
                .toList();
        check(found.equals(open), () -> "The open jobs are " + found + ", not " + open);
        check(listed.stream().map(Job::name).distinct().count() == found.size(), () -> found + " share a name");
    }

    /** Cleanup may shut out a definition that it did not see, but only before anyone was told that it is open. */
    private void generationFloorRaised(long version) {
        for (ModelJob job : jobs) {
            if (job.isOpenAt(version) && !job.acknowledged && !job.observed.isOpen()) {
                job.endedIn = version;
                journal.count("jobs: definitions that came too late");
            }
        }
    }

    long floor() {
        return floor;
    }

    /** No cleanup has had a later cutoff than this. */
    long cutoffMillis() {
        return cutoffMillis;
    }

    long lastCleanup() {
        return lastCleanup;
    }

    /** Whether a version has been safe from cleanup all the time since another. */
    boolean keptSince(long version, long since) {
        return version >= floor || since(since).allMatch(model -> model.tags.containsValue(version));
    }

    /** Takes in a cleanup, which may expire only versions that were replaced by its cutoff. */
    void cleaned(long version, long latestCutoffMillis) {
        lastCleanup = version;
        cutoffMillis = Math.max(cutoffMillis, latestCutoffMillis);
        Version oldest = oldestAt(version);
        check(oldest.number() >= floor, () -> "The floor went back");
        check(
                oldest.number() == floor || oldest.time().toEpochMilli() <= cutoffMillis,
                () -> "Cleanup expired a version that is too young");
        floor = oldest.number();
    }

    /** Whether a job that was open before a version is open in it. Later versions may have appeared with that one. */
    boolean staysOpen(Job job, long version) {
        if (table.latest().version() == version) {
            return job.isOpen();
        }
        RootLog log = ((EngineTable) table).context().log();
        return log.read(version - 1)
                .state()
                .jobs()
                .diff(log.read(version).state().jobs())
                .map(Difference::after)
                .noneMatch(record -> !JobRecord.isOpen(record) && record.name().equals(job.name()));
    }

    /** Under a coordinator several versions can appear at once, and history then shows the floor of the last. */
    private Version oldestAt(long version) {
        if (table.latest().version() == version) {
            return table.history().reduce((newer, older) -> older).orElseThrow();
        }
        RootLog log = ((EngineTable) table).context().log();
        Root root = log.read(log.read(version).retention().floor());
        return new Version(root.version(), Instant.ofEpochMilli(root.timeMillis()), root.changes());
    }

    void rootStored(long version, Intent intent) {
        if (version <= latest().version) {
            check(version < floor, () -> "The retained version " + version + " was written twice");
            journal.count("faults: a stalled writer refilled an expired version");
            return;
        }
        ModelTable next = latest().next();
        Version entry = table.history()
                .dropWhile(later -> later.number() > version)
                .findFirst()
                .orElseThrow();
        check(version == next.version && entry.number() == version, () -> "Version " + version + " is out of order");
        String operation = entry.changes().get(0).operation();
        journal.tell("    v" + version + " = " + operation);
        journal.count("commits: " + operation);
        next.operation = operation;
        lastSeen = Sighting.of(table.version(version));
        if (entry.changes().get(0).detail().equals("ended jobs")) {
            journal.count("cleanup: completed by a job's caller", intent.operation.equals(operation) ? 0 : 1);
            generationFloorRaised(version);
        } else if (!operation.equals("reserve") && !operation.equals("withdraw")) {
            check(
                    List.of(intent.operation.split(" or ", -1)).contains(operation),
                    () -> "A " + intent.operation + " landed as " + operation);
            check(!intent.refused, () -> "A refused " + operation + " has landed");
            check(intent.version == 0 || intent.repeats, () -> "The " + operation + " has landed twice");
            intent.version = version;
            intent.rows = intent.rule.apply(next, lastSeen);
            next.states.follow(latest());
        }
        Map<Long, Long> rowIds = new HashMap<>();
        lastSeen.addresses().forEach((key, address) -> {
            Long before = next.addresses.get(key);
            check(before != null || usedRowIds.add(address), () -> "The new row " + key + " has a used id");
            rowIds.put(key, next.rowIds.getOrDefault(key, address));
            check(
                    before == null || before.equals(address) || operation.equals("compact"),
                    () -> "Row " + key + " was moved by " + operation);
        });
        next.addresses = lastSeen.addresses();
        next.rowIds = rowIds;
        versions.add(next);
        compare(next, lastSeen);
        next.states.compare(table.version(version));
        previousContent = content(version);
    }

    RootContent content(long version) {
        TableContext context = ((EngineTable) table).context();
        return context.content(context.log().read(version));
    }

    /** The metadata of the version before the one that is being stored. */
    RootContent previousContent() {
        return previousContent;
    }

    /** Whether the version that is being stored has written a cell, which no reader can tell if its value is the same. */
    boolean wrote(RootContent stored, int fieldId, long address) {
        return stored.patches(fieldId, Fragment.idOf(address)).stream()
                .filter(patch -> patch.stamp() > previousContent.columnVersion(fieldId))
                .anyMatch(patch -> stored.storage().load(patch.rows()).contains(Fragment.offsetOf(address)));
    }

    /** The states that a version records in the fragment of an address. */
    CellStates recordedStates(RootContent content, int fieldId, long address) {
        long fragmentId = Fragment.idOf(address);
        ColumnCells column = ColumnCells.of(content, fieldId);
        CellStates states = column.states(fragmentId, content.fragment(fragmentId));
        new CellReads(content, ((EngineTable) table).context().reader())
                .examine(column, fragmentId, content.fragment(fragmentId), states);
        return states;
    }

    /** Whether a change has landed, and restores have left it out of a version's content. Tags are no part of that. */
    boolean isUndone(Intent intent, ModelTable model) {
        long version = model.version;
        while (intent.version != 0 && version > intent.version) {
            version = at(version).parent;
        }
        return version < intent.version && model.version > intent.version && !intent.operation.endsWith("tag");
    }

    /** A change that was acknowledged is in the version named, or had nothing to do there. */
    void acknowledged(Intent intent, Commit commit) {
        if (intent.version != 0) {
            check(
                    commit.version() == intent.version
                            && (intent.rows == Intent.ANY_ROWS || commit.rows() == intent.rows),
                    () -> "%s was acknowledged for %d rows in v%d".formatted(commit, intent.rows, intent.version));
            return;
        }
        check(commit.version() <= latest().version, () -> commit + " was acknowledged, and never landed");
        ModelTable model = at(commit.version());
        ModelTable next = model.next();
        Sighting seen = asSighting(model);
        long rows = intent.rule.apply(next, seen);
        check(
                rows <= 0 && commit.rows() == 0 && seen.difference(next).isEmpty() && next.tags.equals(model.tags),
                () -> "The " + intent.operation + " was acknowledged as " + commit + ", and never landed");
        intent.refused = true;
        journal.count("commits: nothing to do");
    }

    private static Sighting asSighting(ModelTable model) {
        Map<Long, Long[]> rows = new LinkedHashMap<>();
        for (long key : model.rows.keySet()) {
            rows.put(
                    key,
                    model.columns.stream()
                            .map(column -> model.value(key, column.id()))
                            .toArray(Long[]::new));
        }
        return new Sighting(
                ModelTable.names(model.columns),
                model.columns.stream().map(ModelTable.Col::id).toList(),
                rows);
    }

    /** A version reads the same as when it was made. */
    void compare(Snapshot snapshot) {
        compare(at(snapshot.version()), Sighting.of(snapshot));
        at(snapshot.version()).states.compare(snapshot);
    }

    private void compare(ModelTable model, Sighting seen) {
        seen.difference(model).ifPresent(difference -> {
            throw new AssertionError("In version " + model.version + ", " + difference);
        });
        check(seen.addresses().equals(model.addresses), () -> "Addresses have changed in version " + model.version);
        for (long key : model.rows.keySet()) {
            check(
                    seen.rowId(key) == model.rowIds.get(key),
                    () -> "Row " + key + " has a new id in version " + model.version);
        }
    }
}
