package dev.sarissa.simulation;

import static dev.sarissa.simulation.Journal.check;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.JobResult;
import dev.sarissa.JobTask;
import dev.sarissa.NotFoundException;
import dev.sarissa.OnConflict;
import dev.sarissa.internal.job.ValueTask;
import dev.sarissa.simulation.ModelTable.Col;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Beginning jobs, working on them, and ending them. Any actor may take up any job. */
final class JobActions {
    private static final List<String> NAMES = List.of("red", "green", "blue", "grey");

    private final Actor actor;
    private final Oracle oracle;
    private final Dice dice;

    JobActions(Actor actor) {
        this.actor = actor;
        oracle = actor.oracle;
        dice = actor.dice;
    }

    private List<ModelJob> openJobs() {
        return oracle.jobs().stream()
                .filter(job -> job.acknowledged && !hasEnded(job))
                .toList();
    }

    /** Runs an action on an open job, or now and then on one that has ended behind the actor's back. */
    private void onSomeJob(Consumer<ModelJob> action) {
        List<ModelJob> jobs = dice.chance(0.1) ? List.copyOf(actor.handles.keySet()) : openJobs();
        ModelJob job = jobs.isEmpty() ? begin() : dice.pick(jobs);
        allowTrouble(job);
        action.accept(job);
    }

    private boolean hasEnded(ModelJob job) {
        return !job.isOpenAt(oracle.latest().version);
    }

    private boolean atSomePoint(Predicate<ModelTable> test) {
        return oracle.since(actor.startVersion()).anyMatch(test);
    }

    void allowTrouble(ModelJob job) {
        actor.allow(NotFoundException.class, () -> hasEnded(job));
        actor.allow(ConflictException.class, () -> job.aborted || atSomePoint(job::isBroken));
    }

    /** Planning reads the version whose rows a job covers. If someone ends or refreshes it meanwhile, cleanup may take that. */
    private void needsScope(ModelJob job, BooleanSupplier isPlanning) {
        long scope = job.observed.pinnedVersion();
        boolean wasOpen = !hasEnded(job);
        actor.allow(
                CorruptTableException.class,
                () -> isPlanning.getAsBoolean()
                        && wasOpen
                        && !oracle.keptSince(scope, actor.startVersion())
                        && (hasEnded(job) || job.observed.pinnedVersion() > scope));
        job.upstream().ifPresent(upstream -> needsScope(upstream, isPlanning));
    }

    private Job handle(ModelJob job) {
        Job handle = actor.handles.get(job);
        if (handle == null) {
            handle = actor.table().openJob(job.spec.name());
        }
        if (!handle.description().equals(job.spec.description())) {
            throw new NotFoundException(job + " no longer has its name.");
        }
        actor.handles.put(job, handle);
        return handle;
    }

    private ModelJob.Spec describe() {
        List<ModelJob> open = openJobs();
        ModelJob upstream = !open.isEmpty() && dice.chance(0.4) ? dice.pick(open) : null;
        List<Col> columns = oracle.latest().values().stream()
                .filter(column -> upstream == null || !upstream.writes(column.firstName()))
                .toList();
        Set<String> outputs = new LinkedHashSet<>();
        for (int count = dice.chance(0.3) ? 2 : 1; count > 0; count--) {
            String name = columns.isEmpty() || dice.chance(0.35)
                    ? actor.simulation.newColumnName()
                    : dice.pick(columns).name();
            outputs.add(
                    upstream != null && upstream.writes(name)
                            ? actor.simulation.columnName("n" + actor.simulation.serial())
                            : name);
        }
        Set<String> inputs = new LinkedHashSet<>(ModelTable.names(dice.some(columns, dice.between(0, 2))));
        if (upstream != null) {
            inputs.addAll(dice.some(upstream.spec.outputs(), dice.between(1, 2)));
        }
        List<String> names = actor.simulation.profile.size() == Profile.Size.CHURNING ? NAMES.subList(0, 2) : NAMES;
        String name = dice.pick(names.stream()
                .filter(free -> dice.chance(0.1)
                        || open.stream().noneMatch(job -> job.spec.name().equals(free)))
                .collect(Collectors.collectingAndThen(Collectors.toList(), free -> free.isEmpty() ? names : free)));
        return new ModelJob.Spec(
                name,
                name + "#" + actor.simulation.serial(),
                dice.chance(0.6),
                List.copyOf(inputs),
                List.copyOf(outputs),
                upstream);
    }

    ModelJob begin() {
        ModelJob.Spec spec = describe();
        actor.tell("begin " + spec);
        JobBuilder builder = actor.table()
                .job(spec.name())
                .oneOff()
                .describedAs(spec.description())
                .reads(ModelTable.KEY);
        builder = builder.reads(spec.inputs().toArray(String[]::new));
        for (String output : spec.outputs()) {
            builder = oracle.latest().column(output) == null
                    ? builder.writes(LongRows.field(output))
                    : builder.writes(output);
        }
        builder = spec.recompute() ? builder.recompute() : builder;
        if (spec.upstream() != null) {
            actor.allow(NotFoundException.class, () -> hasEnded(spec.upstream()));
            actor.allow(InvalidInputException.class, () -> hasEnded(spec.upstream()));
            builder = builder.after(handle(spec.upstream()));
        }
        Predicate<ModelJob> namesake = job -> job.spec.name().equals(spec.name()) && job.isOpenAt(actor.startVersion());
        actor.allow(
                InvalidInputException.class,
                () -> actor.schemaChanged()
                        || oracle.jobs().stream().anyMatch(namesake.and(job -> job.spec != spec || hasEnded(job))));
        actor.allow(
                ConflictException.class, () -> oracle.jobs().stream().anyMatch(job -> job.spec == spec && job.aborted));
        Intent intent = Intent.unseen("refresh");
        intent.onDefined = () -> defined(spec);
        actor.machine().intent = intent;
        Job handle = builder.begin();
        ModelJob job = oracle.jobs().stream()
                .filter(candidate -> candidate.spec == spec)
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> new AssertionError(spec + " was acknowledged, and never stored"));
        job.acknowledged = true;
        actor.handles.put(job, handle);
        return job;
    }

    private Optional<ModelJob> defined(ModelJob.Spec spec) {
        // A begin whose first definition came too late stores a second, and the first may yet arrive once more.
        boolean isOpen = oracle.jobs().stream().anyMatch(job -> job.spec == spec && !hasEnded(job));
        Optional<Job> observed = oracle.table().jobs().stream()
                .filter(job -> !isOpen && job.description().equals(spec.description()))
                .findFirst();
        check(observed.isPresent() || oracle.lastCleanup() > 0, () -> spec + " is stored, and not open");
        actor.journal.count("jobs: definitions that came too late", observed.isEmpty() ? 1 : 0);
        return observed.map(job -> opened(spec, job));
    }

    private ModelJob opened(ModelJob.Spec spec, Job observed) {
        ModelJob job = new ModelJob(spec, oracle.at(observed.pinnedVersion()), observed);
        job.pinnedLate = oracle.floor() > job.begun.version;
        job.surelyBegunIn = Math.max(job.begun.version, oracle.floor());
        actor.journal.tell("    " + job + " is open at v" + job.begun.version);
        actor.journal.count("jobs: begun");
        return job;
    }

    void work() {
        onSomeJob(job -> {
            work(job, dice.pick(List.of(0.5, 1.0, 1.0)));
            if (dice.chance(0.25)) {
                actor.maybePause();
                publish(List.of(job), dice.pick(List.of(OnConflict.values())));
            }
        });
    }

    /** Computes and stages about this share of the pending tasks. */
    void work(ModelJob job, double share) {
        actor.tell("work on " + job);
        JobRules rules = new JobRules(actor, job);
        long start = oracle.latest().version;
        actor.machine().intent = Intent.unseen("refresh");
        AtomicBoolean isPlanning = new AtomicBoolean(true);
        needsScope(job, isPlanning::get);
        List<JobTask> tasks = handle(job).pending().toList();
        isPlanning.set(false);
        long end = oracle.latest().version;
        Set<Long> handedOut = new HashSet<>();
        List<Computation> computations = new ArrayList<>();
        List<JobResult> results = new ArrayList<>();
        boolean together = dice.chance(0.4) && actor.simulation.profile.size() != Profile.Size.WIDE;
        for (JobTask task : tasks) {
            ModelTable read = oracle.at(((ValueTask) task).readStamps().version());
            actor.allow(ExpiredTaskException.class, () -> !oracle.keptSince(read.version, actor.startVersion()));
            // A staged input whose job ended without publishing it is cleanup's to remove.
            actor.allow(
                    ExpiredTaskException.class,
                    () -> job.upstream()
                            .filter(upstream ->
                                    upstream.isOpenAt(read.version) && hasEnded(upstream) && oracle.lastCleanup() > 0)
                            .isPresent());
            List<Long> keys = new ArrayList<>();
            if (dice.chance(share)) {
                int before = computations.size();
                results.add(task.run(actor.session(), batch -> compute(rules, read, batch, computations)));
                computations.subList(before, computations.size()).forEach(computation -> keys.add(computation.key));
            } else {
                LongRows.drain(task.read(actor.session())).forEach(row -> keys.add(row[0]));
            }
            keys.forEach(key -> check(handedOut.add(key), () -> job + " handed out row " + key + " twice"));
            if (!together) {
                stage(rules, results, computations);
            }
        }
        actor.maybePause();
        stage(rules, results, computations);
        check(
                LongStream.rangeClosed(start, end).anyMatch(version -> rules.isComplete(oracle.at(version), handedOut)),
                () -> job + " handed out only " + handedOut);
    }

    private VectorSchemaRoot compute(JobRules rules, ModelTable read, VectorSchemaRoot batch, List<Computation> into) {
        ModelJob job = rules.job();
        List<Long[]> values = new ArrayList<>();
        for (Long[] row : LongRows.of(batch)) {
            long key = row[0];
            rules.checkHandedOut(read, key);
            long[] inputs = new long[job.inputs.size()];
            Computation[] upstreamValues = new Computation[inputs.length];
            for (int i = 0; i < inputs.length; i++) {
                Cell cell = read.cell(key, job.inputField(read, i));
                ModelJob.Input input = job.inputs.get(i);
                Long value = row[i + 1];
                if (Objects.equals(value, cell.value())) {
                    inputs[i] = cell.serial();
                } else {
                    upstreamValues[i] =
                            input.upstream() == null ? null : input.upstream().offered(key, input.output(), value);
                    check(upstreamValues[i] != null, () -> job + " read " + value + " in row " + key + ", not " + cell);
                    inputs[i] = value;
                }
            }
            long[] outputs = LongStream.generate(actor.simulation::serial)
                    .limit(job.outputCount())
                    .toArray();
            into.add(new Computation(job, key, read, inputs, upstreamValues, outputs));
            values.add(Arrays.stream(outputs).boxed().toArray(Long[]::new));
        }
        return LongRows.batch(actor.session().allocator(), job.spec.outputs(), values);
    }

    private void stage(JobRules rules, List<JobResult> results, List<Computation> computations) {
        if (results.isEmpty()) {
            return;
        }
        actor.tell("  stage " + (computations.size() > 20 ? computations.size() + " rows" : computations));
        List<Computation> covered = computations.stream()
                .filter(computation -> rules.covers(computation.read, computation.key))
                .toList();
        computations.forEach(rules.job()::offer);
        handle(rules.job()).stage(results);
        long time = actor.simulation.serial();
        covered.forEach(computation -> computation.stagedAt = time);
        actor.journal.count("jobs: rows staged", computations.size());
        results.clear();
        computations.clear();
    }

    void refresh() {
        onSomeJob(job -> {
            actor.tell("refresh " + job);
            actor.allow(InvalidInputException.class, () -> hasEnded(job));
            Job handle = handle(job);
            long version = oracle.latest().version;
            actor.machine().intent = Intent.unseen("refresh");
            handle.refresh();
            long pinned = job.observed.pinnedVersion();
            boolean hasTheRows = oracle.at(pinned).epoch == oracle.at(version).epoch
                    && oracle.at(pinned)
                            .rows
                            .keySet()
                            .containsAll(oracle.at(version).rows.keySet());
            check(hasEnded(job) || pinned >= version || hasTheRows, () -> job + " was not refreshed");
            actor.journal.count("jobs: refreshed");
        });
    }

    /** Jobs that are published together write different columns, so that a reader can tell what each has done. */
    void publish() {
        onSomeJob(first -> {
            List<ModelJob> jobs = new ArrayList<>(List.of(first));
            for (ModelJob other : openJobs()) {
                if (dice.chance(0.4) && jobs.stream().noneMatch(other::overlaps)) {
                    allowTrouble(other);
                    jobs.add(other);
                }
            }
            jobs.sort(Comparator.comparingInt(ModelJob::depth));
            publish(jobs, dice.pick(List.of(OnConflict.values())));
        });
    }

    void publish(List<ModelJob> jobs, OnConflict onConflict) {
        actor.tell("publish " + jobs + " " + onConflict);
        List<JobRules> rules =
                jobs.stream().map(job -> new JobRules(actor, job)).toList();
        for (JobRules rule : rules) {
            ModelJob job = rule.job();
            actor.allow(
                    ConflictException.class,
                    () -> job.upstream()
                            .filter(upstream -> upstream.isOpenAt(actor.startVersion()))
                            .isPresent());
            actor.allow(
                    ConflictException.class,
                    () -> onConflict == OnConflict.FAIL
                            && atSomePoint(model -> job.nameIsTaken(model) || rule.mayBeContested(model)));
        }
        AtomicReference<Intent> self = new AtomicReference<>();
        self.set(new Intent(
                "publish",
                (next, seen) -> rules.stream()
                        .mapToLong(rule -> rule.publish(next, seen, onConflict, self.get().version != 0))
                        .sum()));
        actor.commit(
                self.get(),
                table -> table.publish(jobs.stream().map(this::handle).toList(), onConflict));
    }

    /** Ends a job, and cleans up at once. */
    void retire() {
        onSomeJob(job -> {
            if (dice.chance(0.5)) {
                abort(job);
            } else {
                work(job, 1);
                publish(List.of(job), OnConflict.OVERWRITE);
            }
            new TableActions(actor).cleanup(0);
        });
    }

    void abort() {
        onSomeJob(this::abort);
    }

    void abort(ModelJob job) {
        actor.tell("abort " + job);
        actor.allow(InvalidInputException.class, () -> hasEnded(job) && !job.aborted);
        Job handle = handle(job);
        actor.machine().intent = new Intent("abort", (next, seen) -> {
            check(job.isOpenAt(next.version), () -> job + " was aborted after it had ended");
            job.endedIn = next.version;
            job.aborted = true;
            return 0;
        });
        handle.abort();
        check(hasEnded(job), () -> "The abort of " + job + " was acknowledged, and never landed");
    }

    void view() {
        onSomeJob(job -> {
            actor.tell("view " + job);
            actor.allow(InvalidInputException.class, () -> hasEnded(job));
            actor.allow(
                    ConflictException.class,
                    () -> oracle.since(job.begun.version)
                            .anyMatch(model -> job.nameIsTaken(model) || job.isBroken(model)));
            JobRules rules = new JobRules(actor, job);
            long pin = job.observed.pinnedVersion();
            actor.allow(
                    CorruptTableException.class,
                    () -> oracle.floor() > pin && oracle.latest().version > actor.startVersion());
            rules.checkView(actor.table().staged(handle(job)));
        });
    }
}
