package dev.sarissa.internal.job;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.model.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The field ids that a job's columns have in one state of the table.
 *
 * @param inputs {@link JobDefinition#NEW} for a column that has not been published yet, as in {@code outputs}
 */
record JobColumns(List<Integer> inputs, List<Integer> outputs) {
    /** Refuses a job whose columns have been dropped. */
    static JobColumns in(Content content, JobDefinition job) {
        List<Integer> inputs = new ArrayList<>();
        for (Column column : job.inputs().columns()) {
            JobDefinition.UpstreamInput link = job.upstreamInput(inputs.size());
            inputs.add(resolve(
                    content,
                    job,
                    column,
                    link == null ? null : content.job(link.jobKey()),
                    link == null ? 0 : link.output()));
        }
        JobRecord record = content.job(job.key());
        List<Integer> outputs = new ArrayList<>();
        for (Column column : job.outputs().columns()) {
            outputs.add(resolve(content, job, column, record, outputs.size()));
        }
        return new JobColumns(inputs, outputs);
    }

    /** The inputs and then the outputs. */
    List<Integer> all() {
        return Stream.concat(inputs.stream(), outputs.stream()).toList();
    }

    /** A new column gets its id from the record of the job that publishes it. A restore can take it away again. */
    private static int resolve(
            Content content, JobDefinition job, Column column, @Nullable JobRecord maker, int output) {
        int id = column.id();
        if (id == JobDefinition.NEW) {
            if (maker == null || maker.fieldIds().isEmpty()) {
                return JobDefinition.NEW;
            }
            if (output >= maker.fieldIds().size()) {
                throw new CorruptTableException(
                        "The definition of %s names a column that job '%s' never published. Abort the job."
                                .formatted(job.title(), maker.name()));
            }
            id = maker.fieldIds().get(output);
            if (content.schema().find(id) == null
                    && maker.epoch() != content.header().epoch()) {
                return JobDefinition.NEW;
            }
        }
        if (id > Column.ROW_ID.id() && content.schema().find(id) == null) {
            throw new ConflictException(
                    "The column '%s' of %s has been dropped. Restore a version that has it, or abort the job."
                            .formatted(column.name(), job.title()));
        }
        return id;
    }
}
