package dev.sarissa.internal.job;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.Job;
import dev.sarissa.Table;
import dev.sarissa.fuzz.SampleTable;
import dev.sarissa.fuzz.SampleTable.Stored;
import dev.sarissa.fuzz.Sandbox;
import dev.sarissa.internal.job.JobDefinition.UpstreamInput;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.JobFields;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.ObjectKind;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Definitions that parse, but do not fit the job's receipts or its lender. */
class MisfitJobTest {
    @Test
    void receiptsMustHaveTheColumnsOfTheirJob() throws Exception {
        assertRefused("fill", job -> with(job, job.outputs(), job.upstreamInputs()), "other columns than its job's");
    }

    @Test
    void anUpstreamInputMustBeAnOutputOfThatJob() throws Exception {
        assertRefused(
                "borrow",
                job -> {
                    UpstreamInput link = job.upstreamInputs().get(0);
                    return with(
                            job,
                            job.inputs(),
                            List.of(new UpstreamInput(
                                    link.input(), link.jobId(), link.jobName(), link.generation(), 5)));
                },
                "an output that job 'fill' lacks");
    }

    private static JobDefinition with(JobDefinition job, TableSchema inputs, List<UpstreamInput> upstreamInputs) {
        return new JobDefinition(
                job.id(),
                job.name(),
                job.generation(),
                job.description(),
                job.recompute(),
                job.start(),
                job.nonce(),
                inputs,
                job.outputs(),
                upstreamInputs,
                JobFields.getDefaultInstance());
    }

    private static void assertRefused(String name, UnaryOperator<JobDefinition> edit, String reason) throws Exception {
        SortedMap<String, byte[]> files = new TreeMap<>(SampleTable.FILES);
        for (Stored stored : SampleTable.objects(ObjectKind.JOB)) {
            JobDefinition job = stored.open(JobDefinition::read);
            if (job.name().equals(name)) {
                byte[] payload = edit.apply(job).write(new Encoder()).toByteArray();
                files.put(stored.name(), new Stored(stored.path(), stored.kind(), payload).sealed());
            }
        }
        try (Sandbox sandbox = new Sandbox(files)) {
            Table table = sandbox.session().open(SampleTable.LOCATION);

            assertThatThrownBy(() -> table.jobs().forEach(Job::progress))
                    .isInstanceOf(CorruptTableException.class)
                    .hasMessageContaining(reason);
        }
    }
}
