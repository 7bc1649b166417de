package dev.sarissa.internal.job;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.computed.Definitions;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FunctionFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.JobFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.OutputFields;
import dev.sarissa.types.Casts;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** How a request relates to an open job: whether it resumes it, amends it, replaces it, or is refused. */
record JobMatch(JobRequest request, JobDefinition open, Content latest) {
    enum Verdict {
        RESUME,
        /** The job goes on, with its staged work, under {@link #amended}. */
        AMEND,
        /** Its staged values are of a function that the request replaces, so it is aborted. */
        REPLACE
    }

    /** Refuses the request if two functions would mix unseen, or the job is other work. */
    Verdict verdict() {
        boolean recomputes = request.has(JobRequest.Flag.RECOMPUTE);
        if (!writesAlike() || open.fields().getOutputsCount() == 0) {
            if (isAlike() && open.description().equals(request.description) && hasSameFilter()) {
                return Verdict.RESUME;
            }
            throw otherWork();
        }
        List<String> differences = differences();
        if (differences.isEmpty() && hasSameVersion()) {
            if (!isAlike() || (recomputes && !hasSameFilter())) {
                throw otherWork();
            }
            boolean retriesAlike =
                    request.has(JobRequest.Flag.RETRY_FAILED) == open.fields().getRetriesFailed();
            return hasSameFilter() && retriesAlike ? Verdict.RESUME : Verdict.AMEND;
        }
        if (request.has(JobRequest.Flag.KEEP_VALUES)) {
            if (isAlike() && (!recomputes || hasSameFilter())) {
                return Verdict.AMEND;
            }
            throw otherWork();
        }
        if ((open.defines() && (bringsNewVersion() || (recomputes && !open.recompute()))) || mendsIdleJob()) {
            return Verdict.REPLACE;
        }
        throw new InvalidInputException(
                "Job '%s' is open with another function, of version '%s'%s. %s"
                        .formatted(
                                open.name(),
                                open.fields().getOutputs(0).getVersion(),
                                differences.isEmpty() ? "" : ": " + String.join("; ", differences),
                                open.defines()
                                        ? Definitions.waysOn()
                                        : "If the function means the same, say keep_values (--keep-values). If not, abort the job."));
    }

    /** A function that failed from its first row has been edited. It has computed nothing that could mix with anything. */
    private boolean mendsIdleJob() {
        return isAlike()
                && hasSameVersion()
                && open.description().equals(request.description)
                && open.recordIn(latest).fieldIds().isEmpty()
                && new StagingArea(latest.storage(), open)
                        .load(latest.header())
                        .items()
                        .scan()
                        .flatMap(entry -> entry.value().stream())
                        .noneMatch(StagedFile.class::isInstance);
    }

    boolean isTheSameWork() {
        return open.defines()
                && isAlike()
                && open.upstreamInputs().isEmpty()
                && differences().isEmpty()
                && hasSameVersion()
                && hasSameFilter()
                && open.inputs().columns().stream().map(Column::name).toList().equals(request.inputs)
                && open.outputs().columns().stream().map(Column::name).toList().equals(request.outputNames());
    }

    /** The job's definition with the request's function and filter. What it was to make stale, it still will. */
    JobDefinition amended(long generation) {
        JobFields.Builder fields = open.fields().toBuilder()
                .clearFilter()
                .setKeepsNulls(open.fields().getKeepsNulls() || request.has(JobRequest.Flag.KEEP_VALUES))
                .setRetriesFailed(request.has(JobRequest.Flag.RETRY_FAILED));
        if (hasSameFilter()
                ? open.fields().hasFilter()
                : !request.filter(latest).getPredicate().isEmpty()) {
            fields.setFilter(hasSameFilter() ? open.fields().getFilter() : request.filter(latest));
        }
        JobColumns columns = JobColumns.in(latest, open);
        for (int output = 0; output < open.outputCount() && !(differences().isEmpty() && hasSameVersion()); output++) {
            OutputFields before = open.fields().getOutputs(output);
            FunctionFields function = function(output);
            Column column =
                    open.defines() ? latest.schema().find(columns.outputs().get(output)) : null;
            String version = request.version.isEmpty() ? before.getVersion() : request.version;
            OutputFields planned = Definitions.plan(
                    column,
                    JobOutputs.withIds(function, columns),
                    new Definitions.Claim(version, true, open.recompute()));
            fields.setOutputs(
                    output,
                    planned.toBuilder()
                            .setFunction(function)
                            .setOutdates(before.getOutdates()
                                    && (before.getSeenRevision() == planned.getSeenRevision()
                                            || hasYetToRecord(before, column, columns))));
        }
        return open.amended(generation, request.description, fields.build());
    }

    /** Whether a column's definition, however it has changed, has not taken the function that the job planned for it. */
    private boolean hasYetToRecord(OutputFields planned, @Nullable Column column, JobColumns columns) {
        return open.recordIn(latest).fieldIds().isEmpty()
                && column != null
                && !Definitions.isOf(
                        column.definition(), JobOutputs.withIds(planned.getFunction(), columns), planned.getVersion());
    }

    private boolean isAlike() {
        return open.recompute() == request.has(JobRequest.Flag.RECOMPUTE)
                && (open.fields().getOutputsCount() == 0 || open.defines() != request.isOneOff())
                && open.inputCount() == request.inputs.size()
                && IntStream.range(0, open.inputCount()).allMatch(this::readsAlike)
                && writesAlike()
                && request.outputs.stream().allMatch(output -> {
                    Field field = output.field();
                    return field == null
                            || suits(field, requireNonNull(findOutput(request, open, output.name(), latest)));
                });
    }

    private boolean writesAlike() {
        return open.outputCount() == request.outputs.size() && !written().contains(null);
    }

    /** The request's name for each output of the job, or null where it has none. */
    private List<@Nullable String> written() {
        List<@Nullable String> names = new ArrayList<>(Collections.nCopies(open.outputCount(), null));
        for (String name : request.outputNames()) {
            Column column = findOutput(request, open, name, latest);
            if (column != null) {
                names.set(open.outputs().columns().indexOf(column), name);
            }
        }
        return names;
    }

    private FunctionFields function(int output) {
        List<String> names = written().stream().map(Objects::requireNonNull).toList();
        return request.function(names.get(output), names);
    }

    /** It compares inputs by their positions. Whether those are the same columns is for {@link #isAlike} to say. */
    private List<String> differences() {
        return IntStream.range(0, open.outputCount())
                .boxed()
                .flatMap(output ->
                        Definitions.differences(open.fields().getOutputs(output).getFunction(), function(output))
                                .stream())
                .distinct()
                .toList();
    }

    private boolean hasSameVersion() {
        return request.version.isEmpty()
                || open.fields().getOutputsList().stream()
                        .allMatch(output -> output.getVersion().equals(request.version));
    }

    private boolean hasSameFilter() {
        String predicate =
                request.predicate.isEmpty() ? request.recorded.getFilter().getPredicate() : request.predicate;
        return predicate.equals(open.fields().getFilter().getPredicate());
    }

    /** One that no output has had, or the one with which another job has overtaken this. */
    private boolean bringsNewVersion() {
        JobColumns columns = JobColumns.in(latest, open);
        List<@Nullable Column> written = columns.outputs().stream()
                .<@Nullable Column>map(latest.schema()::find)
                .toList();
        boolean isOvertaken = new JobOutputs(latest, open, columns).overtaken().isPresent();
        return !hasSameVersion()
                && written.stream()
                        .allMatch(column -> Definitions.isNew(column, request.version)
                                || (isOvertaken
                                        && column != null
                                        && column.definition().getVersion().equals(request.version)));
    }

    private InvalidInputException otherWork() {
        return new InvalidInputException(
                "Job '%s' is open with another definition: it %s %s from %s in that order, after %s%s%s. Resume it as it was begun, abort it, or use another name."
                        .formatted(
                                open.name(),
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
                                open.fields().hasFilter()
                                        ? ", where " + open.fields().getFilter().getPredicate()
                                        : "",
                                open.description().isEmpty() ? "" : ", described as " + open.description()));
    }

    /** Values are cast to a column that the table has. A new column has the type that the job gave it. */
    static boolean suits(Field field, Column column) {
        return column.id() == JobDefinition.NEW
                ? ColumnTypes.sameType(field, column.field())
                : Casts.isPossible(field, column.field());
    }

    /** A function may take its inputs by position, and gets them under the names that the job began with. */
    private boolean readsAlike(int position) {
        String input = request.inputs.get(position);
        Column begun = open.inputs().find(input);
        Column column = begun != null ? begun : find(request, open.inputs(), input, latest);
        JobDefinition.UpstreamInput link = open.upstreamInput(position);
        return open.inputs().columns().get(position).equals(column)
                && upstream(request, input, latest)
                        .map(upstream -> link != null && link.jobName().equals(upstream.name()))
                        .orElse(true);
    }

    /** The first open job, of those that a request comes after, that writes a column. */
    static Optional<JobDefinition> upstream(JobRequest request, String input, Content content) {
        return request.upstreams.stream()
                .map(TableJob::definition)
                .filter(upstream -> findOutput(request, upstream, input, content) != null && upstream.isOpenIn(content))
                .findFirst();
    }

    /** A job's column, by the name that it began with or by the one that it has now. A refresh finds it only by its id. */
    private static @Nullable Column find(JobRequest request, TableSchema columns, String name, Content content) {
        Column now = request.find(content, name);
        Column renamed = now == null ? null : columns.find(now.id());
        return renamed == null && request.recordedAs(name).isEmpty() ? columns.find(name) : renamed;
    }

    /** A new column has an id, and so can be renamed, from its first publish. */
    static @Nullable Column findOutput(JobRequest request, JobDefinition job, String name, Content content) {
        JobRecord record = content.job(job.key());
        Column now = request.find(content, name);
        int output = record == null || now == null ? -1 : record.fieldIds().indexOf(now.id());
        return output < 0
                ? find(request, job.outputs(), name, content)
                : job.outputs().columns().get(output);
    }
}
