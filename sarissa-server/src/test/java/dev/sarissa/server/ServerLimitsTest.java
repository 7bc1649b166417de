package dev.sarissa.server;

import static dev.sarissa.testing.LimitsPage.assertRange;
import static dev.sarissa.testing.LimitsPage.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Job;
import dev.sarissa.internal.job.TaskToken;
import dev.sarissa.testing.Longs;
import dev.sarissa.work.RemoteJob;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** The numbers that docs/limits.md gives for the server. */
class ServerLimitsTest {
    @Test
    void options() {
        ServerOptions options = ServerOptions.defaults();
        assertRange("Range of `--max-message-bytes`", options::withMaxMessageBytes);
        assertRange("Range of `--max-streams`", calls -> options.withMaxStreams((int) calls));
        assertRange("Token", length -> options.withToken("t".repeat((int) length)));
    }

    @Test
    void tasks(@TempDir Path root) throws Exception {
        try (Served served = new Served(root)) {
            Job job = served.create("docs", 1, 1)
                    .job("y")
                    .reads("id")
                    .writes(Longs.field("y"))
                    .begin();
            RemoteJob remote = job.remote();
            String task = remote.pending(1).findFirst().orElseThrow().token();
            Map<String, Object> call = Map.of("op", "inputs", "table", "docs", "job", "y", "job_id", remote.id());
            int max = (int) value("Tasks in a call");

            assertThat(served.get(Served.with(call, "tasks", Collections.nCopies(max, task))))
                    .hasSize(max);
            Served.assertRefused(
                    "invalid_input",
                    "1 to " + max,
                    () -> served.get(Served.with(call, "tasks", Collections.nCopies(max + 1, task))));

            long rows = value("Rows in the tasks of a call");
            TaskToken one = TaskToken.parse(task);
            String quarter = new TaskToken(
                            one.jobKey(),
                            one.fragmentId(),
                            one.readStamps(),
                            RoaringBitmap.bitmapOfRange(0, rows / 4 + 1))
                    .text();
            Served.assertRefused(
                    "invalid_input",
                    rows + " rows",
                    () -> served.get(Served.with(call, "tasks", Collections.nCopies(4, quarter))));
        }
    }
}
