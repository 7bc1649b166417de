package dev.sarissa.internal.job;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.Snapshot;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.CommittedReads;
import dev.sarissa.types.Casts;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Names;
import dev.sarissa.types.PlainTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A job as its author describes it, by column names. */
public record JobRequest(
        TableContext table,
        String name,
        String description,
        boolean recomputes,
        List<String> inputs,
        List<Output> outputs,
        List<TableJob> upstreams,
        @Nullable RootContent start)
        implements JobBuilder {
    private static final int DESCRIPTION_LENGTH_MAX = 1 << 20;
    private static final int CLAIMS_MAX = 20;
    private static final int OWNERS = (1 << 24) - 1;

    /** An output column, with its type unless the table is to supply that. */
    record Output(String name, @Nullable Field field) {}

    public static JobRequest named(TableContext table, String name) {
        return new JobRequest(table, Names.check("job", name), "", false, List.of(), List.of(), List.of(), null);
    }

    private static <T> List<T> plus(List<T> items, Stream<T> more) {
        return Stream.concat(items.stream(), more).toList();
    }

    @Override
    public JobBuilder reads(String... columns) {
        return new JobRequest(
                table, name, description, recomputes, plus(inputs, Stream.of(columns)), outputs, upstreams, start);
    }

    @Override
    public JobBuilder after(Job... upstream) {
        List<TableJob> all = plus(upstreams, Stream.of(upstream).map(job -> TableJob.of(table, job)));
        return new JobRequest(table, name, description, recomputes, inputs, outputs, all, start);
    }

    @Override
    public JobBuilder writes(Field... columns) {
        return writing(Stream.of(columns).map(field -> new Output(field.getName(), PlainTypes.of(field))));
    }

    @Override
    public JobBuilder writes(String... columns) {
        return writing(Stream.of(columns).map(column -> new Output(column, null)));
    }

    private JobBuilder writing(Stream<Output> more) {
        return new JobRequest(table, name, description, recomputes, inputs, plus(outputs, more), upstreams, start);
    }

    @Override
    public JobBuilder recompute() {
        return new JobRequest(table, name, description, true, inputs, outputs, upstreams, start);
    }

    @Override
    public JobBuilder describedAs(String text) {
        if (text.length() > DESCRIPTION_LENGTH_MAX) {
            throw new InvalidInputException(
                    "A job's description can have at most %d characters.".formatted(DESCRIPTION_LENGTH_MAX));
        }
        return new JobRequest(table, name, text, recomputes, inputs, outputs, upstreams, start);
    }

    @Override
    public JobBuilder on(Snapshot version) {
        RootContent content = CommittedReads.content(table, version);
        return new JobRequest(table, name, description, recomputes, inputs, outputs, upstreams, content);
    }

    @Override
    public Job begin() {
        if (outputs.isEmpty()) {
            throw new InvalidInputException("Job '%s' writes no column. Name at least one.".formatted(name));
        }
        Names.checkDistinct(inputs);
        Names.checkDistinct(outputs.stream().map(Output::name).toList());
        JobCatalog catalog = new JobCatalog(table.storage());
        long knownGeneration = -1;
        boolean hasClaimed = false;
        for (int claims = 0; claims < CLAIMS_MAX; claims++) {
            RootContent latest = GenerationFloor.settle(table, table.latest());
            latest.root().features().checkWritable(table.storage().location());
            List<JobDefinition> earlier = catalog.named(name);
            JobDefinition open = JobCatalog.firstOpen(earlier, latest).orElse(null);
            if (open != null) {
                // Only a root that was read after the definition shows that no cleanup has shut out a new job.
                if (open.generation() == knownGeneration || latest.job(open.key()) != null) {
                    return resume(open, hasClaimed, latest);
                }
                knownGeneration = open.generation();
                continue;
            }
            if (start != null
                    && start.root().version() < latest.root().retention().floor()) {
                throw new ConflictException(
                        "Job '%s' cannot begin on version %d, which cleanup has expired. Read a later one."
                                .formatted(name, start.root().version()));
            }
            knownGeneration = JobCatalog.nextGeneration(earlier, latest.header());
            catalog.claim(
                    define(latest, knownGeneration),
                    table.committer().coordination(),
                    latest.root().coordinator());
            hasClaimed = true;
        }
        throw new ConflictException(
                "Jobs named '%s' keep ending as this one begins. Use another name.".formatted(name));
    }

    private Job resume(JobDefinition open, boolean hasClaimed, RootContent latest) {
        if (!matches(open, latest)) {
            throw new InvalidInputException(
                    "Job '%s' is open with another definition: it %s %s from %s in that order, after %s%s. Resume it as it was begun, abort it, or use another name."
                            .formatted(
                                    name,
                                    open.recompute() ? "recomputes" : "fills",
                                    open.outputs().columns().stream()
                                            .map(column -> column.name() + " " + ColumnTypes.describe(column.field()))
                                            .toList(),
                                    open.inputs().columns().stream()
                                            .map(Column::name)
                                            .toList(),
                                    open.upstreamInputs().isEmpty()
                                            ? "no other job"
                                            : open.upstreamInputs().stream()
                                                    .map(JobDefinition.UpstreamInput::jobName)
                                                    .distinct()
                                                    .toList(),
                                    open.description().isEmpty() ? "" : ", described as " + open.description()));
        }
        TableJob job = new TableJob(table, open);
        if (hasClaimed && latest.root().retention().floor() > open.start().version()) {
            // A cleanup expired the job's first version while the claim was on its way, and may not have seen the job.
            job.refresh(true);
        }
        return job;
    }

    private boolean matches(JobDefinition open, Content latest) {
        return open.recompute() == recomputes
                && open.description().equals(description)
                && open.inputCount() == inputs.size()
                && open.outputCount() == outputs.size()
                && IntStream.range(0, inputs.size()).allMatch(input -> readsAlike(open, input, latest))
                && outputs.stream().allMatch(output -> {
                    Column column = findOutput(open, output.name(), latest);
                    Field field = output.field();
                    return column != null && (field == null || suits(field, column));
                });
    }

    /** Values are cast to a column that the table has. A new column has the type that the job gave it. */
    private static boolean suits(Field field, Column column) {
        return column.id() == JobDefinition.NEW
                ? ColumnTypes.sameType(field, column.field())
                : Casts.isPossible(field, column.field());
    }

    /** A function may take its inputs by position, and gets them under the names that the job began with. */
    private boolean readsAlike(JobDefinition open, int position, Content latest) {
        String input = inputs.get(position);
        Column begun = open.inputs().find(input);
        Column column = begun != null ? begun : find(open.inputs(), input, latest);
        JobDefinition.UpstreamInput link = open.upstreamInput(position);
        return open.inputs().columns().get(position).equals(column)
                && upstream(input, latest)
                        .map(upstream -> link != null && link.jobName().equals(upstream.name()))
                        .orElse(true);
    }

    /** The first open job, of those that this one comes after, that writes a column. */
    private Optional<JobDefinition> upstream(String input, Content latest) {
        return upstreams.stream()
                .filter(upstream -> findOutput(upstream.definition(), input, latest) != null
                        && upstream.definition().isOpenIn(latest))
                .map(TableJob::definition)
                .findFirst();
    }

    /** A job's column, by the name that it began with or by the one that it has now. */
    private static @Nullable Column find(TableSchema columns, String name, Content latest) {
        Column now = latest.schema().find(name);
        Column renamed = now == null ? null : columns.find(now.id());
        return renamed == null ? columns.find(name) : renamed;
    }

    /** A new column has an id, and so can be renamed, from its first publish. */
    private static @Nullable Column findOutput(JobDefinition job, String name, Content latest) {
        JobRecord record = latest.job(job.key());
        Column now = latest.schema().find(name);
        int output = record == null || now == null ? -1 : record.fieldIds().indexOf(now.id());
        return output < 0
                ? find(job.outputs(), name, latest)
                : job.outputs().columns().get(output);
    }

    private JobDefinition define(RootContent latest, long generation) {
        RootContent begun = start == null ? latest : start;
        List<JobDefinition.UpstreamInput> upstreamInputs = new ArrayList<>();
        List<Column> read = new ArrayList<>();
        for (String input : inputs) {
            read.add(input(begun, latest, input, read.size(), upstreamInputs));
        }
        int owner = 1 + Math.floorMod(table.environment().randomLong(), OWNERS);
        return new JobDefinition(
                ObjectId.next(table.environment(), owner, 0),
                name,
                generation,
                description,
                recomputes,
                ReadVersions.of(begun.root()),
                begun.root().nonce(),
                new TableSchema(read),
                new TableSchema(
                        outputs.stream().map(output -> output(begun, output)).toList()),
                upstreamInputs);
    }

    /** A job that was open in {@code begun} cannot be named once it is forgotten, so the table's column stands in. */
    private Column input(
            Content begun, Content latest, String input, int index, List<JobDefinition.UpstreamInput> upstreamInputs) {
        JobDefinition job = upstream(input, begun)
                .filter(found -> !found.isForgottenIn(latest))
                .orElse(null);
        if (job == null) {
            return begun.schema().withRowColumns().require(input);
        }
        Column column = requireNonNull(findOutput(job, input, begun));
        upstreamInputs.add(new JobDefinition.UpstreamInput(
                index,
                job.id(),
                job.name(),
                job.generation(),
                job.outputs().columns().indexOf(column)));
        return column.named(input);
    }

    private static Column output(Content latest, Output output) {
        Field field = output.field();
        if (field != null && latest.schema().find(output.name()) == null) {
            Names.checkAdded(field);
            return new Column(JobDefinition.NEW, field);
        }
        Column column = latest.schema()
                .require(output.name())
                .checkAssignable(latest.header().config().clusterFields());
        if (field != null && !suits(field, column)) {
            throw new InvalidInputException(
                    "The column '%s' is %s, but the job would write %s. Cast the values, or use a new column."
                            .formatted(
                                    output.name(), ColumnTypes.describe(column.field()), ColumnTypes.describe(field)));
        }
        return column;
    }
}
