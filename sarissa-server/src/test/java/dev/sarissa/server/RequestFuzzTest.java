package dev.sarissa.server;

import static dev.sarissa.server.Served.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Table;
import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.fuzz.Mutator;
import dev.sarissa.testing.Longs;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.arrow.flight.Action;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.Result;
import org.apache.arrow.flight.Ticket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Edited tickets, commands and action bodies go to a real server, which must blame the request or answer it. */
class RequestFuzzTest {
    private static final long HEAP_BYTES = 64 << 20;
    private static final int ROWS = 40;
    private static final List<String> WORDS =
            List.of(("null true [ ] { } , : \" [] {} \"\" [[1]] -0 0.5 1e400 9223372036854775808 \\u0000"
                            + " \\ud800 .. / id _rowid _rowaddr take scan inputs pending limit version tag staged where columns"
                            + " fragments positions row_ids addresses changes since until merge on delete ignore")
                    .split(" "));
    private static final Set<String> REFUSALS = Set.of("invalid_input", "not_found", "expired_task", "conflict");
    private static final Map<String, Object> TABLE = Map.of("table", "docs");
    private static final Map<String, Object> JOB = with(TABLE, "job", "fill");

    @TempDir
    Path directory;

    private Served served;

    @BeforeEach
    void start() {
        served = new Served(directory, ServerOptions.defaults(), store -> {
            assertThat(Path.of(store.location()).normalize()).startsWithRaw(directory);
            return store;
        });
        served.session.allocator().setLimit(HEAP_BYTES);
        prepare();
    }

    private void prepare() {
        Table table = served.create("docs", ROWS, 10);
        table.tag("first", 1);
        table.job("fill").reads("id").writes(Longs.field("n")).begin();
    }

    @AfterEach
    void stop() throws Exception {
        served.close();
    }

    @Test
    void tickets() throws Exception {
        served.action("delete", with(TABLE, "where", "id = 20"));
        Map<String, Object> job = with(
                JOB, "job_id", served.action("job.describe", JOB).path("job_id").asText());
        String task = served.get(with(job, "op", "pending")).get(1).get(0).toString();
        List<Map<String, Object>> tickets = List.of(
                with(TABLE, "columns", List.of("id"), "where", "id IN (3, 12)", "limit", 5, "version", 1),
                with(TABLE, "tag", "first", "fragments", List.of(1, 2)),
                with(TABLE, "staged", List.of("fill"), "columns", List.of("n", "_rowid")),
                with(TABLE, "op", "take", "positions", List.of(0, 38, 7)),
                with(TABLE, "op", "take", "row_ids", List.of(0, 1L << 32)),
                with(TABLE, "op", "take", "addresses", List.of(3, 3L << 32)),
                with(TABLE, "op", "changes", "since", 1, "columns", List.of("id"), "changed_in", List.of("id")),
                with(job, "op", "pending", "task_rows", 3),
                with(job, "op", "inputs", "tasks", List.of(task)));
        for (Map<String, Object> ticket : tickets) {
            assertThat(served.get(ticket)).isNotEmpty();
        }
        Fuzz.run(150, mutator -> {
            byte[] ticket = mutator.oneIn(4)
                    ? Served.json(with(job, "op", "inputs", "tasks", List.of(editTask(task, mutator))))
                    : edit(mutator.pick(tickets), mutator);
            call(() -> served.get(new Ticket(ticket)));
        });
    }

    private static String editTask(String task, Mutator mutator) {
        return Base64.getUrlEncoder()
                .encodeToString(mutator.edit(Base64.getUrlDecoder().decode(task)));
    }

    /** The parts of a plan hold as many rows as the same request counts. */
    @Test
    void plans() {
        Map<String, Object> query =
                with(TABLE, "where", "id > 3", "columns", List.of("id"), "version", 1, "part_rows", 15);
        Fuzz.run(100, mutator -> {
            byte[] command = edit(query, mutator);
            FlightInfo plan = call(() -> served.client.getInfo(FlightDescriptor.command(command)));
            long rows = 0;
            for (FlightEndpoint part : plan.getEndpoints()) {
                rows += served.get(part.getTicket()).size();
            }
            Map<String, Object> fields =
                    Served.JSON.readerForMapOf(Object.class).readValue(command);
            fields.remove("part_rows");
            assertThat(rows)
                    .isEqualTo(served.action("count", fields).path("rows").asLong());
        });
    }

    /** An action that is accepted may change the table, which is then verified and made anew. */
    @Test
    void stepsOfABackfill() {
        byte[] outputs = Longs.schema("n").serializeAsMessage();
        JsonNode run = served.action("backfill.begin", with(JOB, "inputs", List.of("id"), "outputs", outputs));
        String state = run.path("state").asText();
        Map<String, Object> step = with(JOB, "job_id", run.path("job_id").asText(), "state", state);
        List<Map<String, Object>> steps = List.of(
                with(step, "staged_rows", 10, "end_pass", true),
                with(step, "failed", 1, "reason", "It failed", "end_pass", true),
                with(step, "lost", List.of(1, 2), "reason", "killed"),
                with(step, "error", "storage"));
        steps.forEach(sound -> served.action("backfill.step", sound));
        Fuzz.run(100, mutator -> {
            byte[] body = mutator.oneIn(2)
                    ? Served.json(with(mutator.pick(steps), "state", editTask(state, mutator)))
                    : edit(mutator.pick(steps), mutator);
            call(() -> {
                served.client.doAction(new Action("backfill.step", body)).forEachRemaining(Result::getBody);
                return body;
            });
        });
    }

    @Test
    void actions() {
        byte[] outputs = Longs.schema("m", "k").serializeAsMessage();
        Map<String, Object> begin =
                with(TABLE, "job", "next", "inputs", List.of("n"), "after", List.of("fill"), "recompute", false);
        List<Map.Entry<String, Map<String, Object>>> actions = List.of(
                Map.entry("describe", with(TABLE, "tag", "first")),
                Map.entry("delete", with(TABLE, "where", "id = 3", "key", "once")),
                Map.entry("compact", with(TABLE, "target_rows", 20, "max_source_fragments", 4)),
                Map.entry("job.begin", with(begin, "outputs", outputs)),
                Map.entry(
                        "backfill.begin",
                        with(begin, "outputs", outputs, "columns", List.of("k", "id", "m"), "publish_every_millis", 5)),
                Map.entry("job.progress", JOB),
                Map.entry("restore", with(TABLE, "version", 1, "key", "once")),
                Map.entry("restore", with(TABLE, "version", 1, "columns", List.of("id"))),
                Map.entry("cleanup", with(TABLE, "older_than_millis", 0, "dry_run", false)),
                Map.entry("purge", with(TABLE, "older_than_millis", 0, "dry_run", false)),
                Map.entry("purge", with(TABLE, "older_than_millis", 5, "dry_run", true)),
                Map.entry("identify", TABLE),
                Map.entry("drop", with(TABLE, "table_id", "another")),
                Map.entry(
                        "publish",
                        with(TABLE, "jobs", List.of("fill"), "job_ids", List.of(""), "on_conflict", "fail")));
        Fuzz.run(200, mutator -> {
            Map.Entry<String, Map<String, Object>> sound = mutator.pick(actions);
            Action action = mutator.oneIn(4)
                    ? new Action(
                            "job.begin",
                            Served.json(with(begin, "outputs", mutator.overwrite(outputs, 0, outputs.length))))
                    : new Action(sound.getKey(), edit(sound.getValue(), mutator));
            call(() -> {
                served.client.doAction(action).forEachRemaining(result -> Served.parse(result.getBody()));
                return action;
            });
            verifyAndRenew(action.getType().equals("drop"));
        });
    }

    @Test
    void merges() {
        Map<String, Object> merge = with(TABLE, "op", "merge", "on", List.of("id"));
        List<Map<String, Object>> commands = List.of(
                with(merge, "when_matched", "delete", "key", "once"),
                with(merge, "when_not_matched", "insert", "add_columns", true, "rows_per_fragment", 2));
        Fuzz.run(100, mutator -> {
            byte[] command = edit(mutator.pick(commands), mutator);
            call(() -> served.put(command, served.batch("id", 5, ROWS - 2), "end"));
            verifyAndRenew(false);
        });
    }

    private void verifyAndRenew(boolean mayBeGone) {
        String location = directory.resolve("docs").toString();
        if (!mayBeGone || served.session.exists(location)) {
            assertThat(served.session.open(location).verify().problems()).isEmpty();
            served.session.dropTable(location);
        }
        prepare();
    }

    private static byte[] edit(Map<String, Object> request, Mutator mutator) {
        Map<String, Object> fields = new TreeMap<>(request);
        if (mutator.oneIn(3)) {
            String name = mutator.pick(List.copyOf(fields.keySet()));
            fields.put(
                    name, fields.get(name) instanceof List ? List.of(mutator.edge(), mutator.edge()) : mutator.edge());
            return Served.json(fields);
        }
        byte[] json = Served.json(fields);
        return mutator.oneIn(4)
                ? mutator.edit(json)
                : mutator.edit(new String(json, UTF_8), WORDS).getBytes(UTF_8);
    }

    private static <T> T call(Callable<T> call) throws Exception {
        try {
            return Fuzz.withinAllThreads(HEAP_BYTES, call);
        } catch (FlightRuntimeException e) {
            JsonNode report = Served.parse(e.status().description().getBytes(UTF_8));
            assertThat(report.path("error").asText()).as("%s", report).isIn(REFUSALS);
            throw new InvalidInputException(report.path("message").asText());
        }
    }
}
