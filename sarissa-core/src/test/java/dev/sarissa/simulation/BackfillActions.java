package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.ComputedColumn;
import dev.sarissa.ConflictException;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.JobTask;
import dev.sarissa.NotFoundException;
import dev.sarissa.OnConflict;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.job.JobCatalog;
import dev.sarissa.internal.job.JobDefinition;
import dev.sarissa.internal.job.ReadStamps;
import dev.sarissa.internal.job.TableJob;
import dev.sarissa.internal.job.TaskToken;
import dev.sarissa.simulation.ModelTable.Col;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.RemoteJob;
import dev.sarissa.work.RowFailure;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Jobs that leave definitions. The model does not follow them: it judges each row that they hand out or publish. */
final class BackfillActions {
    private final Actor actor;
    private final Oracle oracle;
    private final Dice dice;

    BackfillActions(Actor actor) {
        this.actor = actor;
        oracle = actor.oracle;
        dice = actor.dice;
    }

    /** Only jobs that are named after their function say that it means the same, so no other work is kept by that. */
    static boolean mayKeepValues(Job job) {
        return job.name().equals(ownName(ModelFunction.of(job.description())));
    }

    private static String ownName(ModelFunction function) {
        return "of f" + function.meaning();
    }

    /** Others change the same columns and jobs, so any refusal may come. The examination at the end allows none. */
    private void allowRefusals() {
        List.of(
                        InvalidInputException.class,
                        ConflictException.class,
                        NotFoundException.class,
                        ExpiredTaskException.class)
                .forEach(type -> actor.allow(type, () -> true));
        actor.machine().intent = Intent.unseen("abort or refresh");
    }

    void backfill() {
        allowRefusals();
        List<Job> open = actor.table().jobs();
        Job job = !open.isEmpty() && dice.chance(0.3)
                ? dice.pick(open)
                : describe(open).begin();
        work(job, dice.pick(List.of(0.5, 1.0, 1.0)));
        if (dice.chance(0.7)) {
            actor.maybePause();
            publish(List.of(job), dice.pick(List.of(OnConflict.values())));
        }
    }

    private JobBuilder describe(List<Job> open) {
        ModelTable latest = oracle.latest();
        List<Col> computed = latest.values().stream()
                .filter(column -> latest.states.definitions.containsKey(column.id()))
                .toList();
        JobBuilder job =
                !computed.isEmpty() && dice.chance(0.6) ? again(latest, dice.pick(computed), open) : anew(latest, open);
        if (dice.chance(0.25) && !latest.values().isEmpty()) {
            job = job.where(dice.pick(latest.values()).name() + (dice.chance(0.3) ? " IS NULL" : " IS NOT NULL"));
        }
        job = dice.chance(0.15) ? job.retryFailed() : job;
        return dice.chance(0.1) ? job.recompute() : job;
    }

    /** The column's own function, perhaps described anew. */
    private JobBuilder again(ModelTable latest, Col column, List<Job> open) {
        ModelStates.Definition definition = latest.states.definitions.get(column.id());
        actor.tell("backfill " + column + " again");
        if (dice.chance(0.4) || !latest.states.hasInputs(column.id())) {
            return actor.table().refreshing(column.name());
        }
        String[] inputs = definition.inputs().stream()
                .map(id -> latest.columns.stream()
                        .filter(one -> one.id() == id)
                        .findFirst()
                        .orElseThrow()
                        .name())
                .toArray(String[]::new);
        JobBuilder job = actor.table()
                .job(ownName(definition.function()))
                .reads(inputs)
                .writes(column.name())
                .functionVersion(definition.version());
        job = !open.isEmpty() && dice.chance(0.3) ? job.after(dice.pick(open)) : job;
        return dice.chance(0.2)
                ? job.describedAs(definition.function().describe(actor.simulation.serial()))
                        .keepValues()
                : job.describedAs(definition.description());
    }

    private JobBuilder anew(ModelTable latest, List<Job> open) {
        ModelFunction function = new ModelFunction(actor.simulation.serial());
        Set<String> outputs = new LinkedHashSet<>();
        for (int count = dice.chance(0.2) ? 2 : 1; count > 0; count--) {
            outputs.add(
                    latest.values().isEmpty() || dice.chance(0.6)
                            ? actor.simulation.newColumnName()
                            : dice.pick(latest.values()).name());
        }
        Set<String> inputs = new LinkedHashSet<>(ModelTable.names(dice.some(latest.values(), dice.between(1, 2))));
        JobBuilder job = actor.table().job(dice.chance(0.5) ? ownName(function) : "for " + outputs);
        if (!open.isEmpty() && dice.chance(0.4)) {
            Job upstream = dice.pick(open);
            inputs.add(upstream.outputs().getFields().get(0).getName());
            job = job.after(upstream);
        }
        inputs.removeAll(outputs);
        actor.tell("backfill " + outputs + " from " + inputs + " by " + function);
        return job.reads(ModelTable.KEY)
                .reads(inputs.toArray(String[]::new))
                .writes(outputs.stream().map(LongRows::field).toArray(Field[]::new))
                .describedAs(function.describe(0))
                .functionVersion("v" + function.meaning());
    }

    /** Computes about this share of the tasks, as a remote worker does, and returns the rows that the function got. */
    private Set<Long> work(Job job, double share) {
        actor.tell("  work on " + job + ", " + job.description() + (job.recomputes() ? ", recomputing" : "")
                + job.filter().map(" where "::concat).orElse(""));
        BackfillRun run = job.backfill(BackfillOptions.defaults().withRecordedErrors(true));
        RemoteJob remote = job.remote();
        ModelFunction function = ModelFunction.of(job.description());
        List<String> outputs =
                job.outputs().getFields().stream().map(Field::getName).toList();
        Set<Long> computed = new TreeSet<>();
        for (RemoteJob.Task task : remote.pending(dice.between(2, 500))
                .filter(any -> dice.chance(share))
                .toList()) {
            ReadStamps read = TaskToken.parse(task.token()).readStamps();
            List<Long[]> values = new ArrayList<>();
            List<RowFailure> failures = new ArrayList<>();
            StringBuilder succeeded = new StringBuilder(task.token());
            for (Long[] row : LongRows.drain(remote.read(List.of(task.token())))) {
                int position = values.size() + failures.size();
                computed.add(row[0]);
                checkHandedOut(job, read, row[0]);
                if (function.failsOn(Arrays.asList(row))) {
                    failures.add(new RowFailure(position, "Planted", "row " + row[0]));
                } else {
                    values.add(Collections.nCopies(outputs.size(), function.apply(Arrays.asList(row)))
                            .toArray(Long[]::new));
                    succeeded.append(":").append(position).append("-").append(position + 1);
                }
            }
            actor.maybePause();
            if (!values.isEmpty()) {
                try (LongRows.Source reader = LongRows.reader(actor.session().allocator(), outputs, values)) {
                    remote.stage(List.of(succeeded.toString()), reader);
                }
            }
            if (!failures.isEmpty()) {
                run.failedRows(task.token(), failures, values.isEmpty());
            }
        }
        actor.tell("    computed " + computed);
        return computed;
    }

    /** A fill of columns that have its function never gets a row whose cells are fresh, or one that waits. */
    private void checkHandedOut(Job job, ReadStamps stamps, long key) {
        ModelTable read = oracle.at(stamps.version());
        ModelStates states = read.states;
        List<Integer> own = states.definitions.keySet().stream()
                .filter(id -> states.definitions.get(id).description().equals(job.description()))
                .filter(id -> !returnedUnder(job, id) && !hasPublishedAnother(job, id, read.version))
                .toList();
        boolean isPlain = !job.recomputes()
                && states.hasEveryFilter()
                && stamps.upstreamFiles().stream().allMatch(file -> file == 0)
                && ModelTable.names(read.columns.stream()
                                .filter(column -> own.contains(column.id()))
                                .toList())
                        .equals(job.outputs().getFields().stream()
                                .map(Field::getName)
                                .toList());
        if (isPlain) {
            check(
                    own.stream().map(id -> states.mark(key, id)).anyMatch(mark -> mark.needsValue() || mark.failed()),
                    () -> job + " computes the fresh row " + key + " of v" + read.version);
            actor.journal.count("computed: rows handed out under a recorded function");
        }
    }

    /** A column that has come back since a job began is another than the one that the job writes. */
    private boolean returnedUnder(Job job, int fieldId) {
        return actor.simulation.returnedFieldIds.contains(fieldId)
                && new JobCatalog(((EngineTable) oracle.table()).context().storage())
                        .named(job.name()).stream()
                                .allMatch(named ->
                                        fieldId >= oracle.at(named.start().version()).nextFieldId);
    }

    void publish() {
        allowRefusals();
        List<Job> open = actor.table().jobs();
        List<Job> jobs = new ArrayList<>();
        for (Job job : dice.some(open, dice.between(1, 3))) {
            if (jobs.stream()
                    .allMatch(other -> Collections.disjoint(firstNames(job.outputs()), firstNames(other.outputs()))
                            && Collections.disjoint(firstNames(job.outputs()), firstNames(other.inputs())))) {
                jobs.add(job);
            }
        }
        if (!jobs.isEmpty() && dice.chance(0.1)) {
            jobs.get(0).abort();
        } else if (!jobs.isEmpty()) {
            publish(jobs, dice.pick(List.of(OnConflict.values())));
        }
    }

    /** Jobs that are published together write different columns, and come after those that they read, so that the model can tell what each has done. */
    private List<String> firstNames(Schema columns) {
        return columns.getFields().stream()
                .map(Field::getName)
                .map(name -> oracle.since(1)
                        .map(model -> model.column(name))
                        .filter(Objects::nonNull)
                        .map(Col::firstName)
                        .findFirst()
                        .orElse(name))
                .toList();
    }

    private void publish(List<Job> jobs, OnConflict onConflict) {
        actor.tell("publish " + jobs + " " + onConflict);
        actor.commit(
                new Intent("publish", new PublishRules(actor, jobs, onConflict)),
                table -> table.publish(jobs.stream().map(this::reopened).toList(), onConflict));
    }

    /** After a crash, the actor has another session. */
    private Job reopened(Job job) {
        Job now = actor.table().openJob(job.name());
        if (!now.description().equals(job.description()) || now.recomputes() != job.recomputes()) {
            throw new NotFoundException(job + " has changed.");
        }
        return now;
    }

    /** With nobody else at work: a refresh computes exactly the cells that are due, and a repeat of it nothing. */
    void examine() {
        actor.machine().intent = Intent.unseen("abort or refresh");
        actor.table().jobs().forEach(this::checkProgress);
        actor.table().jobs().forEach(Job::abort);
        if (!oracle.latest().states.hasEveryFilter()) {
            return;
        }
        for (ComputedColumn column : actor.table().latest().computedColumns()) {
            if (column.droppedInputs().isEmpty() && column.outputs().size() == 1) {
                refresh(column.name());
            }
        }
    }

    /** The counts that totals give are those of the rows that the job hands out. */
    private void checkProgress(Job job) {
        try {
            long handedOut = job.pending().mapToLong(JobTask::rows).sum();
            Job.Progress progress = job.progress();
            boolean isLinked = new JobCatalog(((TableJob) job).table().storage())
                    .named(job.name()).stream()
                            .anyMatch(named -> !named.upstreamInputs().isEmpty());
            check(
                    isLinked || progress.pendingRows() + progress.failedRows() == handedOut,
                    () -> job + " hands out " + handedOut + " rows, and has " + progress);
        } catch (ConflictException stuck) {
            actor.journal.count("computed: jobs that lost a column or their upstream job");
        }
    }

    private void refresh(String column) {
        int fieldId = oracle.latest().column(column).id();
        JobBuilder builder = actor.table().refreshing(column);
        Set<Long> due = due(fieldId);
        if (builder.upToDate().isPresent()) {
            check(due.isEmpty(), () -> column + " passes for up to date, with " + due + " to do");
            return;
        }
        Job job = builder.begin();
        Job.Progress progress = job.progress();
        check(
                progress.doneRows() + progress.pendingRows() + progress.waitingRows()
                        == oracle.latest().rows.size(),
                () -> "The new " + job + " has " + progress);
        Set<Long> computed = work(job, 1);
        check(computed.equals(due), () -> "A refresh of " + column + " computed " + computed + ", not " + due);
        ModelTable before = oracle.latest();
        publish(List.of(job), OnConflict.FAIL);
        ModelTable after = oracle.latest();
        check(!job.isOpen() && due(fieldId).isEmpty(), () -> "A refresh of " + column + " left " + due(fieldId));
        for (long key : computed) {
            for (int reader : Objects.equals(before.value(key, fieldId), after.value(key, fieldId))
                    ? after.states.readers(fieldId)
                    : List.<Integer>of()) {
                Mark was = before.states.mark(key, reader);
                Mark is = after.states.mark(key, reader);
                // A cell that has no value and no failure has nothing to lose, so its input is not compared.
                check(
                        is.equals(was) || (!was.hasValue() && !was.failed() && is.equals(Mark.MISSING)),
                        () -> "An equal value of " + column + " made row " + key + " stale");
            }
        }
        actor.journal.count("computed: cells refreshed at the end", due.size());
    }

    private Set<Long> due(int fieldId) {
        ModelTable latest = oracle.latest();
        return latest.rows.keySet().stream()
                .filter(key -> latest.states.isDue(key, fieldId))
                .collect(Collectors.toSet());
    }

    /** One restore can take a job's new column away, so that it makes it again, and another bring the first one back. */
    private boolean hasPublishedAnother(Job job, int fieldId, long version) {
        TableContext table = ((EngineTable) oracle.table()).context();
        return new JobCatalog(table.storage())
                .named(job.name()).stream()
                        .filter(named -> named.start().version() <= version)
                        .max(Comparator.comparingLong(JobDefinition::generation))
                        .map(named -> table.latest().job(named.key()))
                        .filter(record -> !record.fieldIds().isEmpty()
                                && !record.fieldIds().contains(fieldId))
                        .isPresent();
    }
}
