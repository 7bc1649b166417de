package dev.sarissa.server;

import static dev.sarissa.server.Served.assertRefused;
import static dev.sarissa.server.Served.with;
import static dev.sarissa.server.TablesTest.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.CompactionOptions;
import dev.sarissa.Job;
import dev.sarissa.Table;
import dev.sarissa.internal.job.ReadStamps;
import dev.sarissa.internal.job.TaskToken;
import dev.sarissa.testing.Longs;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.arrow.flight.FlightRuntimeException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

@Timeout(120)
class JobsTest {
    @TempDir
    Path directory;

    private Served served;
    private Table table;
    private Map<String, Object> job;

    @BeforeEach
    void start() {
        served = new Served(directory);
        table = served.create("docs", 40, 10);
        job = begin("fill", "id", "n", List.of());
    }

    @AfterEach
    void stop() throws Exception {
        served.close();
    }

    private Map<String, Object> begin(String name, String input, String output, List<String> after) {
        Map<String, Object> named = Map.of("table", "docs", "job", name);
        byte[] outputs = Longs.schema(output).serializeAsMessage();
        String id = served.action(
                        "job.begin", with(named, "inputs", List.of(input), "outputs", outputs, "after", after))
                .path("job_id")
                .asText();
        return with(named, "job_id", id);
    }

    private List<String> pending(Map<String, Object> request) throws Exception {
        return served.get(with(request, "op", "pending")).stream()
                .map(row -> row.get(0).toString())
                .toList();
    }

    private static List<List<Object>> inputs(Served server, Map<String, Object> job, List<String> tasks)
            throws Exception {
        return server.get(with(job, "op", "inputs", "tasks", tasks));
    }

    private void stage(Served server, List<String> tasks, int rows, long first) throws Exception {
        server.put(with(job, "op", "stage", "tasks", tasks), server.batch("n", rows, first));
    }

    private long publish(Served server, String... names) {
        return server.action("publish", Map.of("table", "docs", "jobs", List.of(names)))
                .path("rows")
                .asLong();
    }

    @Test
    void tasksFromOneServerWorkOnAnotherThroughADeleteAndACompaction() throws Exception {
        List<String> tasks = pending(job);
        stage(served, tasks.subList(0, 1), 10, 100);
        table.delete("id IN (3, 25)");
        table.compaction(CompactionOptions.defaults()).run();

        try (Served other = new Served(directory)) {
            assertThat(inputs(other, job, tasks.subList(1, 4))).isEqualTo(rows(LongStream.range(10, 40)));
            stage(other, tasks.subList(1, 4), 30, 110);
        }

        assertThat(pending(job)).isEmpty();
        assertThat(publish(served, "fill")).isEqualTo(38);
        assertThat(Longs.byId(table.latest(), "n")).isEqualTo(Longs.expected(40, id -> 100 + id, 3, 25));
        assertThat(served.action("job.describe", job).path("open").asBoolean()).isFalse();
        assertThat(table.verify().problems()).isEmpty();
    }

    @Test
    void cutTasksCoverExactlyThePendingRows() throws Exception {
        table.delete("id IN (0, 4, 5) OR id >= 12");

        List<String> tasks = pending(with(job, "task_rows", 3));

        assertThat(tasks).hasSize(4);
        assertThat(inputs(served, job, tasks)).isEqualTo(rows(LongStream.of(1, 2, 3, 6, 7, 8, 9, 10, 11)));
        stage(served, tasks.subList(1, 2), 3, 0);
        assertThat(inputs(served, job, pending(job))).isEqualTo(rows(LongStream.of(1, 2, 3, 9, 10, 11)));
    }

    @Test
    void valuesThatDoNotFitStageNothing() throws Exception {
        List<String> two = pending(job).subList(0, 2);

        assertRefused("invalid_input", "Fragment 1 needs values for 10 rows, but 9", () -> stage(served, two, 19, 0));
        assertRefused("invalid_input", "20 rows, but more", () -> stage(served, two, 21, 0));
        assertRefused(
                "invalid_input",
                "unknown column 'm'",
                () -> served.put(with(job, "op", "stage", "tasks", two), served.batch("m", 20, 0)));

        assertThat(table.openJob("fill").progress()).isEqualTo(new Job.Progress(0, 0, 40));
    }

    @Test
    void valuesFromAnInputThatHasChangedSinceArePendingAgain() throws Exception {
        List<String> tasks = pending(job);
        table.update(
                table.latest().scan().where("id = 12"),
                List.of("id"),
                input -> Longs.batch(served.session.allocator(), 1, row -> -12L, "id"));

        stage(served, tasks, 40, 0);

        assertThat(publish(served, "fill")).isEqualTo(39);
        assertThat(inputs(served, job, pending(job))).isEqualTo(rows(LongStream.of(-12)));
    }

    @Test
    void valuesFromUpstreamInputsAreKeptThoughThatJobPublishesFirst() throws Exception {
        Map<String, Object> second = begin("second", "n", "m", List.of("fill"));
        stage(served, pending(job), 40, 100);
        List<String> tasks = pending(second);
        assertThat(inputs(served, second, tasks)).isEqualTo(rows(LongStream.range(100, 140)));

        publish(served, "fill");
        served.put(with(second, "op", "stage", "tasks", tasks.subList(0, 3)), served.batch("m", 30, 200));

        assertRefused("expired_task", "job 'fill'", () -> inputs(served, second, tasks.subList(3, 4)));
        assertThat(inputs(served, second, pending(second))).isEqualTo(rows(LongStream.range(130, 140)));
        assertThat(publish(served, "second")).isEqualTo(30);
    }

    @Test
    void aTaskWhoseVersionCleanupHasTakenExpires() throws Exception {
        table.delete("id = 0");
        List<String> old = pending(job);
        table.compaction(CompactionOptions.defaults()).run();
        List<String> current = pending(job);
        table.delete("id = 1");
        Thread.sleep(5);
        table.cleanup(Duration.ZERO);

        assertRefused("expired_task", "version 2", () -> inputs(served, job, old));
        assertThat(inputs(served, job, current)).isEqualTo(rows(LongStream.range(1, 40)));
    }

    @Test
    void aLaterJobOfTheSameNameTakesNoOldTask() throws Exception {
        List<String> old = pending(job);
        served.action("job.abort", job);
        assertRefused("not_found", "aborted", () -> stage(served, old, 40, 0));

        Map<String, Object> later = begin("fill", "id", "n", List.of());

        assertRefused("conflict", "another has its name", () -> stage(served, old, 40, 0));
        assertRefused("invalid_input", "not one of this job's", () -> inputs(served, later, old));
    }

    @Test
    void aDamagedTaskIsRefusedOrNamesRowsOfTheTable() throws Exception {
        table.delete("id = 9");
        String task = pending(job).get(0);
        TaskToken real = TaskToken.parse(task);
        ReadStamps shortReading =
                new ReadStamps(2, 0, List.of(), List.of(), real.readStamps().fields());
        for (TaskToken wrong : List.of(
                new TaskToken(real.jobKey(), 4, real.readStamps(), real.rows()),
                new TaskToken(real.jobKey(), 0, real.readStamps(), RoaringBitmap.bitmapOf(9)),
                new TaskToken(real.jobKey(), 0, real.readStamps(), RoaringBitmap.bitmapOf(10)),
                new TaskToken(real.jobKey(), 0, shortReading, real.rows()))) {
            List<String> tasks = List.of(wrong.text());
            assertRefused(
                    "invalid_input",
                    "exactly",
                    () -> stage(served, tasks, wrong.rows().getCardinality(), 0));
        }

        RoaringBitmap all = RoaringBitmap.bitmapOfRange(0, Integer.MAX_VALUE);
        String vast = new TaskToken(real.jobKey(), 0, real.readStamps(), all).text();
        assertRefused("invalid_input", "Give fewer", () -> inputs(served, job, Collections.nCopies(1024, vast)));

        Random random = new Random(8);
        for (int round = 0; round < 200; round++) {
            byte[] bytes = Base64.getUrlDecoder().decode(task);
            bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
            try {
                assertThat(inputs(served, job, List.of(Base64.getUrlEncoder().encodeToString(bytes))))
                        .isSubsetOf(rows(LongStream.range(0, 40)));
            } catch (FlightRuntimeException e) {
                assertThat(e.status().description()).containsAnyOf("invalid_input", "expired_task");
            }
        }
    }
}
