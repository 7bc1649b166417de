package dev.sarissa.internal.job;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.NotFoundException;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.RootId;
import dev.sarissa.internal.metadata.StoredSchema;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.JobFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import dev.sarissa.internal.metadata.proto.TaggedProtos.OutputFields;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a job computes. It is written once, and claims the job's name. A later one with the same id amends it.
 *
 * @param id the job's files have its owner bits
 * @param generation tells apart the jobs that have had this name
 * @param start the version on which the job began
 * @param nonce that of the root of that version
 * @param inputs a column that the table did not have yet has the id {@link #NEW}, here and in {@code outputs}
 * @param upstreamInputs the inputs that come from other jobs' staged work
 */
public record JobDefinition(
        ObjectId id,
        String name,
        long generation,
        String description,
        boolean recompute,
        ReadVersions start,
        long nonce,
        TableSchema inputs,
        TableSchema outputs,
        List<UpstreamInput> upstreamInputs,
        JobFields fields) {
    public static final int NEW = -2;

    /** An input that is an output of another job. */
    public record UpstreamInput(int input, ObjectId jobId, String jobName, long generation, int output) {
        public long jobKey() {
            return key(jobId);
        }

        void checkUpstream(int outputs) {
            if (output >= outputs) {
                throw new CorruptTableException(
                        "A job reads an output that job '%s' lacks, so the definition of one is damaged. Abort the job that reads."
                                .formatted(jobName));
            }
        }
    }

    static JobDefinition read(Decoder in) {
        JobDefinition job = new JobDefinition(
                in.id(),
                in.text(),
                in.number(),
                in.text(),
                in.flag(),
                ReadVersions.read(in),
                in.number(),
                StoredSchema.readColumns(in),
                StoredSchema.readColumns(in),
                in.list(() -> new UpstreamInput(in.count(), in.id(), in.text(), in.number(), in.count())),
                in.tagged(JobFields.parser()));
        if (job.outputCount() == 0 || job.upstreamInputs.stream().anyMatch(link -> link.input() >= job.inputCount())) {
            throw new MalformedException("it has no output, or takes from another job an input that it lacks");
        }
        if (!job.fieldsFit()) {
            throw new MalformedException("its functions have other columns than it has");
        }
        return job;
    }

    private boolean fieldsFit() {
        return (fields.getOutputsCount() == 0 || fields.getOutputsCount() == outputCount())
                && fields.getOutputsList().stream()
                        .map(OutputFields::getFunction)
                        .allMatch(function -> areBelow(function.getInputsList(), inputCount())
                                && areBelow(function.getOutputsList(), outputCount()));
    }

    private static boolean areBelow(List<NamedField> positions, int count) {
        return positions.stream().allMatch(position -> position.getId() >= 0 && position.getId() < count);
    }

    /** Whether it leaves a definition on its outputs. */
    boolean defines() {
        return fields.getOutputsCount() > 0 && !fields.getOneOff();
    }

    JobDefinition amended(long newGeneration, String newDescription, JobFields newFields) {
        return new JobDefinition(
                id,
                name,
                newGeneration,
                newDescription,
                recompute,
                start,
                nonce,
                inputs,
                outputs,
                upstreamInputs,
                newFields);
    }

    Encoder write(Encoder out) {
        start.write(out.id(id).text(name).number(generation).text(description).flag(recompute));
        inputs.writeColumns(out.number(nonce));
        outputs.writeColumns(out);
        return out.list(
                        upstreamInputs,
                        link -> out.number(link.input())
                                .id(link.jobId())
                                .text(link.jobName())
                                .number(link.generation())
                                .number(link.output()))
                .tagged(fields);
    }

    /** The job's key in the root, and in its patches. It is never 0. */
    public long key() {
        return key(id);
    }

    private static long key(ObjectId id) {
        return id.low() >>> 1 | 1;
    }

    /** Whether a job with no record has ended, or came too late to begin. {@link GenerationFloor} tells how. */
    public boolean isForgottenIn(Content content) {
        return generation < content.header().generationFloor() && content.job(key()) == null;
    }

    public boolean isOpenIn(Content content) {
        return JobRecord.isOpen(content.job(key())) && !isForgottenIn(content);
    }

    /** Refuses a job that was aborted or forgotten. */
    boolean hasFinishedIn(Content content) {
        if (isForgottenIn(content)) {
            throw new NotFoundException("The %s has ended, and cleanup has removed it.".formatted(title()));
        }
        return switch (recordIn(content).status()) {
            case OPEN -> false;
            case FINISHED -> true;
            case ABORTED -> throw new ConflictException("The %s was aborted. Begin it again.".formatted(title()));
        };
    }

    /** The job's record, or the one that a new job starts with. */
    JobRecord recordIn(Content content) {
        return Objects.requireNonNullElse(
                content.job(key()), new JobRecord(name, JobRecord.Status.OPEN, List.of(), 0, 0, 0));
    }

    Pin firstPin() {
        RootId begun = new RootId(start.version(), nonce);
        return new Pin(begun, begun);
    }

    /** The earliest time that a new file of the job may bear. */
    long notBeforeMillis(Header header) {
        return Math.max(id.millis(), header.retention().cutoffMillis());
    }

    int inputCount() {
        return inputs.columns().size();
    }

    int outputCount() {
        return outputs.columns().size();
    }

    @Nullable
    UpstreamInput upstreamInput(int input) {
        return upstreamInputs.stream()
                .filter(link -> link.input() == input)
                .findFirst()
                .orElse(null);
    }

    /** The job as a message calls it. */
    String title() {
        return "job '" + name + "'";
    }
}
