package dev.sarissa.internal.job;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.computed.Definitions;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FunctionFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.JobFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.OutputFields;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.Names;
import dev.sarissa.work.StructPaths;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Turns a request into the definition of a new job, and refuses what the table's columns do not allow.
 *
 * @param begun the version on which the job begins
 */
record JobDefiner(JobRequest request, RootContent begun, RootContent latest) {
    private static final int OWNERS = (1 << 24) - 1;

    JobDefiner(JobRequest request, RootContent latest) {
        this(request, Objects.requireNonNullElse(request.start, latest), latest);
    }

    JobDefinition define(long generation) {
        List<JobDefinition.UpstreamInput> upstreamInputs = new ArrayList<>();
        List<Column> read = new ArrayList<>();
        for (String input : request.inputs) {
            read.add(bare(input(input, read.size(), upstreamInputs)));
        }
        Environment environment = request.table.environment();
        JobDefinition job = new JobDefinition(
                ObjectId.next(environment, 1 + Math.floorMod(environment.randomLong(), OWNERS), 0),
                request.name,
                generation,
                request.description,
                request.has(JobRequest.Flag.RECOMPUTE),
                ReadVersions.of(begun.root()),
                begun.root().nonce(),
                new TableSchema(read),
                new TableSchema(request.outputs.stream()
                        .map(this::output)
                        .map(JobDefiner::bare)
                        .toList()),
                upstreamInputs,
                JobFields.getDefaultInstance());
        return withFunctions(job);
    }

    /** Tasks carry these columns, and have no use for their definitions. */
    private static Column bare(Column column) {
        return new Column(column.id(), column.field());
    }

    private JobDefinition withFunctions(JobDefinition job) {
        JobFields.Builder fields = JobFields.newBuilder()
                .setOneOff(request.isOneOff())
                .setKeepsNulls(request.has(JobRequest.Flag.KEEP_VALUES))
                .setRetriesFailed(request.has(JobRequest.Flag.RETRY_FAILED));
        Optional.of(request.filter(begun))
                .filter(filter -> !filter.getPredicate().isEmpty())
                .ifPresent(fields::setFilter);
        // A one-off needs no ids yet, and may begin on columns that only a restore can bring back.
        JobColumns columns = request.isOneOff() ? new JobColumns(List.of(), List.of()) : JobColumns.in(latest, job);
        for (String output : request.outputNames()) {
            FunctionFields function = request.function(output, request.outputNames());
            OutputFields planned = request.isOneOff()
                    ? Definitions.plan(null, function, request.claim())
                    : Definitions.plan(
                            latest.schema().find(columns.outputs().get(fields.getOutputsCount())),
                            JobOutputs.withIds(function, columns),
                            request.claim());
            fields.addOutputs(planned.toBuilder().setFunction(function));
        }
        JobDefinition defined = job.amended(job.generation(), job.description(), fields.build());
        if (defined.defines()) {
            JobOutputs outputs = new JobOutputs(latest, defined, columns);
            outputs.inCycle().ifPresent(output -> {
                throw new InvalidInputException(outputs.describeCycle(output));
            });
        }
        return defined;
    }

    /** A job that was open in {@code begun} cannot be named once it is forgotten, so the table's column stands in. */
    private Column input(String input, int index, List<JobDefinition.UpstreamInput> upstreamInputs) {
        JobDefinition job = JobMatch.upstream(request, input, begun)
                .filter(found -> !found.isForgottenIn(latest))
                .orElse(null);
        if (job == null) {
            return require(input);
        }
        Column column = requireNonNull(JobMatch.findOutput(request, job, input, begun));
        upstreamInputs.add(new JobDefinition.UpstreamInput(
                index,
                job.id(),
                job.name(),
                job.generation(),
                job.outputs().columns().indexOf(column)));
        return column.named(input);
    }

    private Column require(String name) {
        Column column = request.find(begun, name);
        return column != null ? column : begun.schema().require(name);
    }

    private Column output(JobRequest.Output output) {
        Field field = output.field();
        Column column = request.find(begun, output.name());
        if (column == null || column.id() <= Column.ROW_ID.id()) {
            if (field == null) {
                return begun.schema().require(output.name());
            }
            Names.checkAdded(field);
            Stream<Field> siblings = request.outputs.stream().flatMap(other -> Stream.ofNullable(other.field()));
            StructPaths.checkBeside(
                    Stream.concat(begun.schema().fields().stream(), siblings).toList(), field);
            return new Column(JobDefinition.NEW, field);
        }
        column.checkAssignable(begun.header().config().clusterFields());
        if (field != null && !JobMatch.suits(field, column)) {
            throw new InvalidInputException(
                    "The column '%s' is %s, but the job would write %s. Cast the values, or use a new column."
                            .formatted(
                                    output.name(), ColumnTypes.describe(column.field()), ColumnTypes.describe(field)));
        }
        return column;
    }
}
