package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.ChecksumReport;
import dev.sarissa.CleanupReport;
import dev.sarissa.Commit;
import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.ConflictException;
import dev.sarissa.Holder;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.RowMap;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.VerifyReport;
import dev.sarissa.simulation.ModelTable.Col;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Compaction, schema changes, tags, restores, cleanup and reading. */
final class TableActions {
    private final Actor actor;
    private final Oracle oracle;
    private final Dice dice;

    TableActions(Actor actor) {
        this.actor = actor;
        oracle = actor.oracle;
        dice = actor.dice;
    }

    void compact() {
        Profile.Size size = actor.simulation.profile.size();
        CompactionOptions options = CompactionOptions.defaults()
                .withThreads(1)
                .withTargetRows(dice.between(2, 4 * size.rowsPerFragment))
                .withMinDeletedShare(dice.pick(List.of(0.0, 0.0, 0.5)));
        if (dice.chance(0.25)) {
            options = options.withFoldColumns(ModelTable.names(oracle.latest().values()));
            actor.allow(InvalidInputException.class, actor::schemaChanged);
        } else if (dice.chance(0.2)) {
            options = options.withMaxSourceFragments(dice.between(2, 4));
        }
        actor.tell("compact to " + options.targetRows() + " rows, folding " + options.foldColumns());
        actor.allowOvertaking(actor.startVersion());
        if (dice.chance(0.2)) {
            actor.machine().intent = Intent.unseen("compact");
            actor.table()
                    .compaction(options.withTasksPerCommit(dice.between(1, 2) * size.pace * size.pace))
                    .run();
            return;
        }
        List<Compaction.Task> tasks = actor.table().compaction(options).plan().toList();
        if (tasks.isEmpty()) {
            return;
        }
        actor.maybePause();
        List<Compaction.Result> results =
                tasks.stream().map(task -> task.execute(actor.session())).toList();
        actor.journal.count(
                "compaction: rewrites",
                tasks.stream().filter(Compaction.Task::movesRows).count());
        actor.journal.count(
                "compaction: folds",
                tasks.stream().filter(task -> !task.movesRows()).count());
        actor.maybePause();
        Intent intent = new Intent("compact", (next, seen) -> Intent.ANY_ROWS);
        actor.commit(intent, table -> {
            boolean hadLanded = intent.version != 0;
            CompactionReport summary =
                    table.compaction(CompactionOptions.defaults()).commit(results);
            actor.journal.count("compaction: tasks dropped for a rival's", tasks.size() - summary.tasks());
            // Its report does not say whether it is a repeat.
            return new Commit(summary.version(), 0, 0, hadLanded);
        });
    }

    void alter() {
        List<Col> columns = oracle.latest().values();
        actor.allow(
                ConflictException.class, () -> actor.schemaChanged() || oracle.latest().epoch > actor.startVersion());
        actor.allow(InvalidInputException.class, actor::schemaChanged);
        if (columns.size() < 2 || dice.chance(0.35)) {
            String name = actor.simulation.newColumnName();
            actor.tell("add column " + name);
            change("add column", next -> next.addColumn(name), table -> table.addColumn(LongRows.field(name)));
            return;
        }
        String name = dice.pick(columns).name();
        if (dice.chance(0.5)) {
            actor.tell("drop column " + name);
            change("drop column", next -> next.columns.remove(position(next, name)), table -> table.dropColumn(name));
            return;
        }
        String newName = Shape.of(name).column("r" + actor.simulation.serial());
        actor.tell("rename column " + name + " to " + newName);
        change(
                "rename column",
                next -> {
                    Col column = next.columns.get(position(next, name));
                    next.columns.set(position(next, name), new Col(column.id(), newName, column.firstName()));
                },
                table -> table.renameColumn(name, newName));
    }

    private static int position(ModelTable model, String name) {
        check(model.column(name) != null, () -> "A column that is gone was changed: " + name);
        return model.columns.indexOf(model.column(name));
    }

    private void change(String operation, Consumer<ModelTable> edit, Function<Table, Commit> call) {
        Intent.Rule rule = (next, seen) -> {
            edit.accept(next);
            return Intent.ANY_ROWS;
        };
        actor.commit(new Intent(operation, rule), call);
    }

    /** A tagged version, or one from just below the floor to the latest. */
    long someVersion() {
        ModelTable latest = oracle.latest();
        long version = !latest.tags.isEmpty() && dice.chance(0.4)
                ? dice.pick(List.copyOf(latest.tags.values()))
                : dice.between((int) Math.min(latest.version, Math.max(2, oracle.floor() - 1)), (int) latest.version);
        actor.needs(version);
        actor.allow(NotFoundException.class, () -> !oracle.keptSince(version, actor.startVersion()));
        return version;
    }

    void checkRetained(ModelTable model, long version) {
        check(
                version >= oracle.floor() || model.tags.containsValue(version),
                () -> "The expired version " + version + " was used");
    }

    void tag() {
        Set<String> tags = oracle.latest().tags.keySet();
        if (!tags.isEmpty() && dice.chance(0.3)) {
            deleteTag(dice.pick(List.copyOf(tags)));
            return;
        }
        String name = "t" + actor.simulation.serial();
        long version = someVersion();
        actor.tell("tag v" + version + " as " + name);
        change(
                "tag",
                next -> {
                    checkRetained(next, version);
                    next.tags.put(name, version);
                },
                table -> table.tag(name, version));
    }

    void deleteTag(String name) {
        actor.tell("delete tag " + name);
        actor.allow(NotFoundException.class, () -> !oracle.latest().tags.containsKey(name));
        change("delete tag", next -> next.tags.remove(name), table -> table.deleteTag(name));
    }

    void restore() {
        long version = someVersion();
        actor.tell("restore v" + version);
        change(
                "restore",
                next -> {
                    checkRetained(next, version);
                    next.copyContent(oracle.at(version));
                    next.epoch = next.version;
                },
                table -> table.restore(version));
    }

    void cleanup() {
        cleanup(dice.chance(0.5) ? 0 : dice.magnitude(2000));
    }

    void cleanup(long ageMillis) {
        actor.tell("clean up what is older than " + ageMillis + " ms");
        Machine machine = actor.machine();
        List<Long> commits = new ArrayList<>();
        Intent intent = new Intent("cleanup", (next, seen) -> {
            oracle.cleaned(next.version, machine.nowMillis() - ageMillis);
            commits.add(next.version);
            return Intent.ANY_ROWS;
        });
        intent.repeats = true;
        machine.intent = intent;
        actor.allow(
                ConflictException.class,
                () -> oracle.lastCleanup() > (commits.isEmpty() ? actor.startVersion() : commits.get(0)));
        CleanupReport report = actor.table().cleanup(Duration.ofMillis(ageMillis));
        actor.tell("  " + report);
        checkHolders(report);
        actor.journal.count("cleanup: versions removed", report.versionsRemoved());
        actor.journal.count("cleanup: files removed", report.filesRemoved());
    }

    /** A cleanup names the tags of expired versions, and no other. */
    private void checkHolders(CleanupReport report) {
        Set<String> named = report.heldBy().stream()
                .filter(holder -> holder.kind() == Holder.Kind.TAG)
                .map(Holder::name)
                .collect(Collectors.toSet());
        check(
                oracle.since(actor.startVersion())
                        .anyMatch(model -> named.equals(model.tags.keySet().stream()
                                .filter(tag -> model.tags.get(tag) < report.oldestVersion())
                                .collect(Collectors.toSet()))),
                () -> "Cleanup is held by the tags " + named);
        actor.journal.count("cleanup: tags named as holders", named.size());
    }

    void checksum() {
        actor.tell("record block checksums");
        actor.machine().intent = Intent.unseen("checksum");
        ChecksumReport report = actor.table().checksum();
        // Another actor's version may have brought a new file that lacks them.
        boolean undisturbed = report.version() == oracle.latest().version
                && (report.version() == actor.startVersion()
                        || (report.version() == actor.startVersion() + 1
                                && oracle.table().history().findFirst().orElseThrow().changes().stream()
                                        .allMatch(change -> change.operation().equals("checksum"))));
        check(
                !undisturbed || oracle.table().latest().uncheckedBytes() == 0,
                () -> "Files are unchecked after " + report);
    }

    void read() {
        boolean latest = dice.chance(0.3);
        Snapshot snapshot = latest ? actor.table().latest() : actor.table().version(someVersion());
        check(!latest || snapshot.version() >= actor.startVersion(), () -> "The latest version has gone back");
        actor.tell("read v" + snapshot.version());
        actor.maybePause();
        oracle.compare(snapshot);
        actor.journal.count("reads: versions");
    }

    void translate() {
        ModelTable source = oracle.at(someVersion());
        actor.tell("translate the addresses of v" + source.version);
        actor.allow(
                ConflictException.class,
                () -> oracle.latest().epoch > source.version || oracle.floor() > source.version);
        RowMap map = actor.table().rowMap(source.version);
        ModelTable target = oracle.at(map.targetVersion());
        long[] expected = source.addresses.keySet().stream()
                .mapToLong(key -> target.hasRow(source, key) ? target.addresses.get(key) : RowMap.DELETED)
                .toArray();
        long[] found = map.translate(
                source.addresses.values().stream().mapToLong(address -> address).toArray());
        check(Arrays.equals(found, expected), () -> "The row map from v" + source.version + " is wrong");
        actor.journal.count("reads: row maps");
    }

    void verify() {
        actor.tell("verify");
        actor.allow(ConflictException.class, () -> oracle.lastCleanup() > 0);
        VerifyReport report = actor.table().verify();
        check(report.isSound(), () -> "Verify found " + report.problems());
        actor.journal.count("reads: verifications");
    }
}
