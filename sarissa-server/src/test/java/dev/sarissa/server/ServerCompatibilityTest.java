package dev.sarissa.server;

import static dev.sarissa.server.Served.json;
import static dev.sarissa.server.Served.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.api.Baseline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.flight.FlightDescriptor;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Flight calls are listed as a running server shows them: by its replies, and by refusing an unknown field. */
class ServerCompatibilityTest {
    private static final Pattern TAKES = Pattern.compile("This call takes \\[(.*?)]");
    private static final Map<String, Object> TABLE = Map.of("table", "t");
    private static final Map<String, Object> UNKNOWN = Map.of("table", "t", "unheard_of", 1);

    private final List<String> lines = new ArrayList<>();

    @Test
    void theJavaApiKeepsWhatWasReleased() throws IOException {
        Baseline.checkJava("java-server", SarissaServer.class);
    }

    @Test
    void theFlightCallsKeepWhatWasReleased(@TempDir Path root) throws Exception {
        try (Served served = new Served(root)) {
            reply("DoPut create", served.put(with(TABLE, "op", "create"), served.batch("id", 3, 0)));
            reply("DoPut append", served.put(with(TABLE, "op", "append"), served.batch("id", 3, 3)));
            reply("DoPut merge", served.put(with(TABLE, "op", "merge", "on", List.of("id")), served.batch("id", 3, 4)));
            for (String op : List.of("create", "append", "overwrite", "merge", "stage")) {
                request("DoPut " + op, () -> served.put(with(UNKNOWN, "op", op), served.batch("id", 1, 0)));
            }
            for (String op :
                    List.of("scan", "take", "pending", "inputs", "errors", "changes", "sample", "epoch", "history")) {
                request("DoGet " + op, () -> served.get(with(UNKNOWN, "op", op)));
            }
            request("GetFlightInfo", () -> served.client.getInfo(FlightDescriptor.command(json(UNKNOWN))));
            request("GetSchema", () -> served.client.getSchema(FlightDescriptor.command(json(UNKNOWN))));
            actions(served);
        }
        Baseline.checkLines("flight", lines);
    }

    private void actions(Served served) throws Exception {
        Map<String, Object> job = with(TABLE, "job", "j");
        Map<String, Object> begin = with(job, "outputs", Longs.schema("x").serializeAsMessage());
        reply("DoAction hello", served.action("hello", Map.of()));
        action(served, "tables", Map.of());
        List.of("describe", "count", "compact", "jobs").forEach(type -> action(served, type, TABLE));
        action(served, "delete", with(TABLE, "where", "id = 0"));
        action(served, "job.begin", begin);
        List.of("job.describe", "job.progress", "job.refresh").forEach(type -> action(served, type, job));
        action(served, "publish", with(TABLE, "jobs", List.of("j")));
        Map<String, Object> backfill = with(begin, "publish", false);
        action(served, "backfill.begin", backfill);
        JsonNode run = served.action("backfill.begin", backfill);
        String id = run.get("job_id").asText();
        action(
                served,
                "backfill.step",
                with(job, "job_id", id, "state", run.get("state").asText(), "end_pass", true));
        action(served, "job.abort", job);
        List.of("computed", "status").forEach(type -> action(served, type, TABLE));
        action(served, "refresh", with(TABLE, "column", "x"));
        action(served, "backfill.sql", with(TABLE, "set", Map.of("twice", "id * 2")));
        action(served, "key", Map.of());
        tableActions(served);
        action(served, "restore", with(TABLE, "version", 1));
        reply(
                "DoAction restore took_back",
                served.action("restore", with(TABLE, "version", 2)).get("took_back"));
        reply(
                "DoAction purge held_by",
                served.action("purge", TABLE).get("held_by").get(0));
        List.of("cleanup", "purge", "identify", "drop").forEach(type -> action(served, type, TABLE));
        sharedWrite(served);
        assertThat(served.client.listActions())
                .as("actions, each of which this test must call")
                .allMatch(action -> lines.contains("DoAction " + action.getType()));
    }

    private void tableActions(Served served) {
        List.of("info", "plan", "explain", "shuffle", "tags", "verify", "checksum", "coordinator")
                .forEach(type -> action(served, type, TABLE));
        action(served, "update", with(TABLE, "set", Map.of("id", "id + 1")));
        action(served, "column.add", with(TABLE, "schema", Longs.schema("y").serializeAsMessage()));
        List.of("index.create", "index.drop")
                .forEach(type -> action(served, type, with(TABLE, "column", "id", "type", "bloom")));
        action(served, "column.rename", with(TABLE, "column", "y", "name", "z"));
        action(served, "column.drop", with(TABLE, "column", "z"));
        List.of("tag", "tag.delete").forEach(type -> action(served, type, with(TABLE, "name", "v")));
        action(served, "export", with(TABLE, "dataset", "t.lance"));
        action(served, "import", Map.of("table", "u", "dataset", "t.lance", "copy", true));
        action(served, "export.unpin", with(TABLE, "dataset", "t.lance"));
    }

    private void sharedWrite(Served served) throws Exception {
        Map<String, Object> table = Map.of("table", "shared");
        Map<String, Object> begin =
                with(table, "op", "create", "schema", Longs.schema("id").serializeAsMessage());
        action(served, "write.begin", begin);
        Map<String, Object> write = with(
                table, "write", served.action("write.begin", begin).get("write").asText());
        request("DoPut part", () -> served.put(with(UNKNOWN, "op", "part"), served.batch("id", 1, 0)));
        JsonNode part = served.put(with(write, "op", "part"), served.batch("id", 3, 0));
        reply("DoPut part", part);
        action(
                served,
                "write.commit",
                with(write, "parts", List.of(part.get("part").asText())));
        action(served, "write.begin", table);
        action(
                served,
                "write.abort",
                with(
                        table,
                        "write",
                        served.action("write.begin", table).get("write").asText()));
    }

    private void action(Served served, String type, Map<String, Object> fields) {
        request("DoAction " + type, () -> served.action(type, with(fields, "unheard_of", 1)));
        reply("DoAction " + type, served.action(type, fields));
    }

    private void request(String call, ThrowingCallable withUnknownField) {
        String refusal = String.valueOf(catchThrowable(withUnknownField));
        Matcher known = TAKES.matcher(refusal);
        assertThat(known.find()).as("%s: %s", call, refusal).isTrue();
        lines.add(call);
        Pattern.compile("\\w+")
                .matcher(known.group(1))
                .results()
                .forEach(field -> lines.add(call + " takes " + field.group()));
    }

    private void reply(String call, JsonNode reply) {
        lines.add(call);
        reply.properties()
                .forEach(field -> lines.add("%s gives %s: %s"
                        .formatted(
                                call,
                                field.getKey(),
                                field.getValue().getNodeType().name().toLowerCase(Locale.ROOT))));
    }
}
