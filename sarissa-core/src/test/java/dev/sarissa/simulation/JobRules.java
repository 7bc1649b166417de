package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.OnConflict;
import dev.sarissa.Snapshot;
import dev.sarissa.simulation.Cell.Cause;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** What one call on a job must and must not do. It is made when the call begins. */
final class JobRules {
    private final ModelJob job;
    private final Oracle oracle;
    private final Journal journal;
    private final long time;
    private final ModelTable pinned;

    JobRules(Actor actor, ModelJob job) {
        this.job = job;
        oracle = actor.oracle;
        journal = actor.journal;
        time = actor.simulation.serial();
        pinned = oracle.at(job.observed.pinnedVersion());
    }

    ModelJob job() {
        return job;
    }

    /** The newest pin. Cleanup removes the pins of a job that has ended, but the call has seen its own. */
    private ModelTable pin() {
        return oracle.at(Math.max(job.observed.pinnedVersion(), pinned.version));
    }

    /** The rows that the job covers, whichever pin the call has read. After a restore those are all rows. */
    private List<Long> covered(ModelTable model) {
        boolean all = pin().epoch < model.epoch;
        return model.rows.keySet().stream()
                .filter(key -> all || pinned.rows.containsKey(key))
                .toList();
    }

    /** Work on a row that the job does not cover is allowed only if the pin has expired, and need not be kept. */
    boolean covers(ModelTable read, long key) {
        long pin = pin().version;
        boolean covered = pinned.epoch != read.epoch
                || oracle.since(pinned.version).anyMatch(model -> model.version <= pin && model.rows.containsKey(key));
        check(covered || oracle.floor() > pinned.version, () -> job + " handed out row " + key + " beyond its pin");
        return covered;
    }

    void checkHandedOut(ModelTable read, long key) {
        check(read.rows.containsKey(key), () -> job + " handed out the deleted row " + key);
        check(!job.isDone(read, key), () -> job + " handed out row " + key + ", which is done");
        for (Computation earlier : job.offered(key)) {
            check(!earlier.isSafe(read, time), () -> job + " computes again, with no input changed: " + earlier);
        }
        journal.count(
                "jobs: rows computed again, their input changed or their staging in doubt",
                job.offered(key).isEmpty() ? 0 : 1);
    }

    /** Whether no row that is surely pending was left out. A downstream job's rows may have to wait. */
    boolean isComplete(ModelTable read, Set<Long> handedOut) {
        return !job.isOpenAt(read.version)
                || job.upstream().isPresent()
                || covered(read).stream()
                        .allMatch(key -> handedOut.contains(key)
                                || job.mayBeDone(read, key)
                                || job.offered(key).stream().anyMatch(computation -> computation.isFresh(read)));
    }

    /** Whether some result may meet a rival's value. */
    boolean mayBeContested(ModelTable model) {
        return model.rows.keySet().stream()
                .anyMatch(key -> IntStream.range(0, job.outputCount())
                        .anyMatch(output -> job.offered(key).stream()
                                .anyMatch(computation -> mayContest(model, computation, output))));
    }

    private boolean mayContest(ModelTable model, Computation computation, int output) {
        Cell cell = model.cell(computation.key, job.outputField(model, output));
        boolean sawColumn =
                computation.read.epoch == model.epoch && job.outputField(computation.read, output) != ModelJob.ABSENT;
        return sawColumn
                ? computation.isContested(cell)
                : cell.had(Cause.PUBLISH, 0) || (job.spec.recompute() && cell.serial() != 0);
    }

    /** Applies a publish to the model, and returns the rows that it wrote. */
    long publish(ModelTable next, Sighting seen, OnConflict onConflict, boolean landed) {
        if (!job.isOpenAt(next.version - 1)) {
            check(!job.aborted, () -> job + " was published after its abort");
            return 0;
        }
        enterColumns(next, onConflict);
        Set<Long> covered = new HashSet<>(covered(next));
        long rows = 0;
        for (long key : List.copyOf(next.rows.keySet())) {
            boolean written = false;
            for (int output = 0; output < job.outputCount(); output++) {
                Long value = seen.value(key, job.outputField(next, output));
                if (!Objects.equals(value, next.value(key, job.outputField(next, output)))) {
                    published(next, key, output, value, onConflict);
                    written = true;
                } else {
                    unpublished(next, key, output, onConflict, covered.contains(key));
                }
            }
            rows += written ? 1 : 0;
        }
        if (landed) {
            checkEnd(next, covered);
        }
        return rows;
    }

    private void enterColumns(ModelTable next, OnConflict onConflict) {
        check(onConflict != OnConflict.FAIL || !job.nameIsTaken(next), () -> job + " took over another's new column");
        List<Integer> ids = new ArrayList<>();
        for (int output = 0; output < job.outputCount(); output++) {
            String name = job.spec.outputs().get(output);
            int id = job.outputField(next, output);
            if (id == ModelJob.ABSENT) {
                id = next.column(name) == null
                        ? next.addColumn(name)
                        : next.column(name).id();
            }
            ids.add(id);
        }
        next.entered.put(job, new ModelTable.Entered(ids, next.epoch));
    }

    private void published(ModelTable next, long key, int output, Long value, OnConflict onConflict) {
        int fieldId = job.outputField(next, output);
        Cell cell = next.cell(key, fieldId);
        Computation source = job.offered(key, output, value);
        check(source != null, () -> job + " put " + value + " in row " + key + ", for which it was not computed");
        check(source.isFresh(next), () -> job + " published a stale value: " + source);
        check(!job.isSettled(next, cell), () -> job + " published " + source + " over " + cell);
        boolean overwrites = onConflict == OnConflict.OVERWRITE && mayContest(next, source, output);
        boolean contested = source.read.epoch == next.epoch && source.isContested(cell);
        boolean overlooked = source.read.has(fieldId)
                && job.outputField(source.read, output) == ModelJob.ABSENT
                && cell.serial() != 0;
        check(
                overwrites || !(contested || overlooked || job.isFilled(cell)),
                () -> job + " published " + source + " over " + cell);
        check(source.read.version >= newestSafe(next, key), () -> job + " preferred an older result: " + source);
        next.write(key, fieldId, Cause.PUBLISH, value, job);
        journal.count("jobs: values published");
        journal.count("jobs: values published over a rival's", contested ? 1 : 0);
        journal.count("jobs: values published from another job's staged values", source.readsUpstream() ? 1 : 0);
        journal.count("carried: staged values, over a restore", source.read.epoch == next.epoch ? 0 : 1);
        journal.count(
                "carried: staged values, over a compaction",
                source.read.addresses.get(key).equals(next.addresses.get(key)) ? 0 : 1);
    }

    private long newestSafe(ModelTable model, long key) {
        return job.offered(key).stream()
                .filter(computation -> computation.isSafe(model, time))
                .mapToLong(computation -> computation.read.version)
                .max()
                .orElse(0);
    }

    /** A cell that has a safe result may stay as it is only if it is done, waits for another job, or keeps a rival's. */
    private void unpublished(ModelTable next, long key, int output, OnConflict onConflict, boolean covered) {
        int fieldId = job.outputField(next, output);
        Cell cell = next.cell(key, fieldId);
        long newestSafe = newestSafe(next, key);
        List<Computation> eligible = job.offered(key).stream()
                .filter(computation -> computation.read.version >= newestSafe)
                .toList();
        boolean due = covered
                && newestSafe > 0
                && !job.mayBeSettled(next, cell)
                && eligible.stream().noneMatch(computation -> wasFilled(computation, output))
                && eligible.stream()
                        .noneMatch(computation -> computation.readsUpstream() && !computation.isFresh(next));
        boolean allContested = eligible.stream().allMatch(computation -> computation.isContested(cell));
        if (onConflict == OnConflict.KEEP_EXISTING
                && eligible.stream().anyMatch(computation -> mayContest(next, computation, output))) {
            next.write(key, fieldId, due && allContested ? Cause.KEEP : Cause.MAYBE_KEEP, cell.serial(), job);
            journal.count("jobs: rival's values kept", due ? 1 : 0);
            return;
        }
        check(
                !due || (job.isFilled(cell) && !allContested),
                () -> job + " lost a staged value: " + eligible + ", with the cell at " + cell);
    }

    /** A fill computes all outputs of a row, also those that it found written and so has no use for. */
    private boolean wasFilled(Computation computation, int output) {
        return job.isFilled(computation.read.cell(computation.key, job.outputField(computation.read, output)));
    }

    private void checkEnd(ModelTable next, Set<Long> covered) {
        if (oracle.staysOpen(job.observed, next.version)) {
            boolean exact = pin() == pinned && oracle.floor() <= pinned.version && !job.pinnedLate;
            check(
                    !exact || !covered.stream().allMatch(key -> job.isDone(next, key)),
                    () -> job + " stays open with nothing to do");
            return;
        }
        job.endedIn = next.version;
        journal.count("jobs: finished");
        for (long key : covered) {
            check(job.mayBeDone(next, key), () -> job + " finished without row " + key);
        }
        for (long key : next.rows.keySet()) {
            check(
                    job.mayBeDone(next, key)
                            || job.offered(key).stream().noneMatch(result -> result.isSafe(next, Long.MAX_VALUE)),
                    () -> job + " finished, and lost what was staged for row " + key);
        }
    }

    /** A staged view shows the table's values, or ones that were computed for their rows, and leaves out none. */
    void checkView(Snapshot view) {
        ModelTable base = oracle.at(view.version());
        Sighting seen = Sighting.of(view);
        for (int output = 0; output < job.outputCount(); output++) {
            int fieldId = job.outputField(base, output);
            int shown = fieldId != ModelJob.ABSENT
                    ? fieldId
                    : seen.fieldIds()
                            .get(seen.names().indexOf(job.spec.outputs().get(output)));
            for (long key : seen.rows().keySet()) {
                Long value = seen.value(key, shown);
                boolean staged = job.offered(key, output, value) != null;
                boolean due = !job.mayBeDone(base, key, output) && newestSafe(base, key) > 0;
                check(
                        staged || (!due && Objects.equals(value, base.value(key, fieldId))),
                        () -> "The view of " + job + " at v" + base.version + " has " + value + " in row " + key);
            }
        }
        journal.count("reads: staged views");
    }
}
