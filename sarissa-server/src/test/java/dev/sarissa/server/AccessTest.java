package dev.sarissa.server;

import static dev.sarissa.server.Served.assertRefused;
import static dev.sarissa.server.Served.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Table;
import dev.sarissa.server.internal.flight.FlightCalls;
import dev.sarissa.server.internal.service.Grant;
import dev.sarissa.testing.Longs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.flight.Criteria;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightProducer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every call, with every kind of token. Each call is valid, so one that is let in must succeed. */
class AccessTest {
    private static final Map<String, Object> DOCS = Map.of("table", "docs");
    private static final Map<String, Object> JOB = with(DOCS, "job", "j");
    private static final Pattern OPS = Pattern.compile("op must be (.*), but");

    /** The calls write the columns {@code x}, {@code y} and {@code z} of the table {@code docs}. */
    private static final List<NamedToken> TOKENS = List.of(
            token("outsider").withTables(List.of("other")).withAllWrites(),
            token("reader"),
            token("rival").withColumns(List.of("b", "X")),
            token("owner").withTables(List.of("docs")).withColumns(List.of("x", "y", "z")),
            token("keeper").withTables(List.of("docs", "new", "docs.lance")).withAllWrites(),
            token("admin").withAllWrites());

    /** The least that a call takes, with the tokens that have it. */
    private enum Need {
        NOTHING("outsider", "reader", "rival", "owner", "keeper", "admin"),
        READ("reader", "rival", "owner", "keeper", "admin"),
        COLUMN("owner", "keeper", "admin"),
        TABLE("keeper", "admin");

        private final List<String> holders;

        Need(String... holders) {
            this.holders = List.of(holders);
        }
    }

    @TempDir
    Path root;

    private final Set<String> covered = new TreeSet<>();
    private Served served;
    private Table docs;

    /** Who makes the calls that are allowed, once the others have been refused. It is empty for the unnamed token. */
    private String actor;

    private static NamedToken token(String name) {
        return NamedToken.of(name, secret(name));
    }

    private static String secret(String name) {
        return "the-secret-of-the-" + name;
    }

    @BeforeEach
    void start() {
        served = new Served(root, ServerOptions.defaults().withNamedTokens(TOKENS), UnaryOperator.identity());
        docs = served.create("docs", 4, 4);
    }

    @AfterEach
    void stop() throws InterruptedException {
        served.close();
    }

    private void as(String name) {
        served.token = name.isEmpty() ? Served.TOKEN : secret(name);
    }

    /** Returns the reply to the actor, or to the keeper if the actor may not make the call. */
    private <T> T check(String call, Need need, Callable<T> attempt) throws Exception {
        covered.add(call);
        long version = docs.latest().version();
        // What the others get does not depend on the actor, so one round of them is enough.
        if (actor.equals("owner")) {
            tryOthers(call, need, attempt);
            assertThat(docs.latest().version()).as(call).isEqualTo(version);
        }
        String author = actor.isEmpty() || need.holders.contains(actor) ? actor : "keeper";
        as(author);
        T reply = attempt.call();
        if (!call.equals("drop")) {
            assertThat(docs.history()
                            .takeWhile(made -> made.number() > version)
                            .flatMap(made -> made.changes().stream()))
                    .as(call)
                    .allMatch(change -> change.author().equals(author));
        }
        return reply;
    }

    private void tryOthers(String call, Need need, Callable<?> attempt) throws Exception {
        served.token = "a-token-that-nobody-has";
        assertRefused("unauthenticated", "wrong", attempt::call);
        for (NamedToken token : TOKENS) {
            as(token.toString());
            if (!need.holders.contains(token.toString())) {
                assertThat(catchThrowable(attempt::call))
                        .as("%s by %s", call, token)
                        .hasMessageContainingAll("permission_denied", "The token '" + token + "' may not");
            } else if (need == Need.NOTHING || need == Need.READ) {
                attempt.call();
            }
        }
    }

    private JsonNode act(String type, Need need, Map<String, ?> request) throws Exception {
        return check(type, need, () -> served.action(type, request));
    }

    private List<List<Object>> get(String op, Need need, Map<String, ?> request) throws Exception {
        return check("get." + op, need, () -> served.get(with(request, "op", op)));
    }

    private JsonNode put(String op, Need need, Map<String, ?> request, String... columns) throws Exception {
        return check(
                "put." + op,
                need,
                () -> served.put(
                        with(request, "op", op), Longs.batch(served.allocator, 4, row -> (long) row, columns)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"owner", "admin", ""})
    void everyCallIsAllowedOrRefused(String name) throws Exception {
        actor = name;
        jobs();
        reads();
        columns();
        wholeTable();
        Set<String> calls = new TreeSet<>(List.of("ListActions", "ListFlights", "GetFlightInfo", "GetSchema"));
        served.client.listActions().forEach(action -> calls.add(action.getType()));
        Map<String, Object> unknown = with(DOCS, "op", "?");
        ops(() -> served.get(unknown)).forEach(op -> calls.add("get." + op));
        ops(() -> served.put(unknown, served.batch("id", 1, 0))).forEach(op -> calls.add("put." + op));
        assertThat(covered).as("the calls, each of which this test must make").isEqualTo(calls);
        assertThat(FlightCalls.class.getDeclaredMethods())
                .as("Flight methods, each of which this test must call")
                .filteredOn(method -> List.of(method.getParameterTypes()).contains(FlightProducer.CallContext.class)
                        && !method.isSynthetic())
                .hasSize(7);
    }

    private static List<String> ops(ThrowingCallable withUnknownOp) {
        Matcher known = OPS.matcher(String.valueOf(catchThrowable(withUnknownOp)));
        assertThat(known.find()).isTrue();
        return List.of(known.group(1).split(", | or "));
    }

    private void jobs() throws Exception {
        Map<String, Object> begin =
                with(JOB, "inputs", List.of("id"), "outputs", Longs.schema("x").serializeAsMessage());
        act("job.begin", Need.COLUMN, begin);
        JsonNode run = act("backfill.begin", Need.COLUMN, begin);
        Map<String, Object> job = with(JOB, "job_id", run.get("job_id").asText());
        act("job.describe", Need.READ, JOB);
        act("job.progress", Need.READ, JOB);
        act("job.refresh", Need.COLUMN, JOB);
        get("pending", Need.COLUMN, JOB);
        Map<String, Object> tasks = with(
                job,
                "tasks",
                List.of(get("pending", Need.COLUMN, job).get(0).get(0).toString()));
        get("inputs", Need.COLUMN, tasks);
        put("check", Need.COLUMN, job, "x");
        put("stage", Need.COLUMN, tasks, "x");
        act("backfill.step", Need.COLUMN, with(job, "state", run.get("state").asText()));
        act("publish", Need.COLUMN, with(DOCS, "jobs", List.of("j")));
        act("job.begin", Need.COLUMN, with(begin, "job", "again", "recompute", true));
        act("job.abort", Need.COLUMN, with(DOCS, "job", "again"));
        act("backfill.begin", Need.COLUMN, with(DOCS, "refreshes", "x", "columns", List.of("x")));
        act("backfill.sql", Need.COLUMN, with(DOCS, "set", Map.of("y", "id * 2")));
        put("append", Need.TABLE, DOCS, "id");
        act("refresh", Need.COLUMN, with(DOCS, "column", "y"));
        act("delete", Need.TABLE, with(DOCS, "where", "x IS NULL"));
    }

    private void reads() throws Exception {
        for (String type : List.of("hello", "tables", "key")) {
            act(type, Need.NOTHING, Map.of());
        }
        for (String type : List.of(
                "describe",
                "info",
                "count",
                "plan",
                "explain",
                "shuffle",
                "tags",
                "identify",
                "verify",
                "coordinator",
                "jobs",
                "computed",
                "status")) {
            act(type, Need.READ, DOCS);
        }
        get("scan", Need.READ, DOCS);
        get("take", Need.READ, with(DOCS, "positions", List.of(0)));
        get("sample", Need.READ, with(DOCS, "rows", 1, "seed", 1));
        get("epoch", Need.READ, with(DOCS, "seed", 1, "batch_size", 2));
        get("errors", Need.READ, with(DOCS, "column", "x"));
        get("changes", Need.READ, with(DOCS, "since", 1));
        assertThat(get("history", Need.READ, DOCS).get(1).get(6)).hasToString(actor);
        check(
                "ListActions",
                Need.NOTHING,
                () -> served.client.listActions().iterator().next());
        check(
                "ListFlights",
                Need.NOTHING,
                () -> served.client.listFlights(Criteria.ALL).iterator().hasNext());
        check("GetFlightInfo", Need.READ, () -> served.client.getInfo(FlightDescriptor.path("docs")));
        check("GetSchema", Need.READ, () -> served.client.getSchema(FlightDescriptor.path("docs")));
    }

    private void columns() throws Exception {
        long before = docs.latest().version();
        Map<String, Object> merge = with(DOCS, "on", List.of("id"), "when_not_matched", "ignore");
        // To SQL, the rival's X is the column x.
        act("update", Need.COLUMN, with(DOCS, "set", Map.of("X", "7")));
        act("update", Need.TABLE, with(DOCS, "set", Map.of("x", "8", "id", "id")));
        put("merge", Need.COLUMN, merge, "id", "x");
        put("merge", Need.TABLE, with(merge, "add_columns", true), "id", "x", "w");
        put("merge", Need.TABLE, with(merge, "when_not_matched", "insert"), "id", "x");
        act("restore", Need.COLUMN, with(DOCS, "version", before, "columns", List.of("x")));
        for (String type : List.of("index.create", "index.drop")) {
            act(type, Need.COLUMN, with(DOCS, "column", "x", "type", "bloom"));
        }
        act("column.drop", Need.COLUMN, with(DOCS, "column", "y"));
        act("column.add", Need.COLUMN, with(DOCS, "schema", Longs.schema("y").serializeAsMessage()));
        act("column.rename", Need.COLUMN, with(DOCS, "column", "y", "name", "z"));
        act("column.rename", Need.TABLE, with(DOCS, "column", "w", "name", "y"));
        act("column.rename", Need.TABLE, with(DOCS, "column", "x", "name", "golden"));
        act("restore", Need.TABLE, with(DOCS, "version", before, "columns", List.of("x")));
        put("merge", Need.TABLE, with(merge, "when_matched", "delete"), "id");
        act("restore", Need.TABLE, with(DOCS, "version", 1));
    }

    private void wholeTable() throws Exception {
        put("overwrite", Need.TABLE, DOCS, "id");
        Map<String, Object> write = with(
                DOCS, "write", act("write.begin", Need.TABLE, DOCS).get("write").asText());
        act(
                "write.commit",
                Need.TABLE,
                with(
                        write,
                        "parts",
                        List.of(put("part", Need.TABLE, write, "id").get("part").asText())));
        act("write.abort", Need.TABLE, write);
        for (String type : List.of("tag", "tag.delete")) {
            act(type, Need.TABLE, with(DOCS, "name", "v"));
        }
        act("export", Need.TABLE, with(DOCS, "dataset", "docs.lance"));
        act("import", Need.TABLE, Map.of("table", "new", "dataset", "docs.lance", "copy", true));
        act("export.unpin", Need.TABLE, with(DOCS, "dataset", "docs.lance"));
        served.session.dropTable(root.resolve("new").toString());
        put("create", Need.TABLE, Map.of("table", "new"), "id");
        assertThat(served.session
                        .open(root.resolve("new").toString())
                        .history()
                        .findFirst()
                        .orElseThrow()
                        .changes()
                        .get(0)
                        .author())
                .isEqualTo(actor.equals("owner") ? "keeper" : actor);
        for (String type : List.of("compact", "checksum", "cleanup", "purge", "drop")) {
            act(type, Need.TABLE, DOCS);
        }
    }

    @Test
    void aJobCannotBeTakenByItsName() {
        Map<String, Object> theirs = with(JOB, "outputs", Longs.schema("x").serializeAsMessage());
        as("owner");
        JsonNode begun = served.action("job.begin", theirs);
        as("rival");
        Map<String, Object> mine = with(JOB, "outputs", Longs.schema("b").serializeAsMessage());
        assertRefused(
                "invalid_input",
                "another definition",
                () -> served.action("job.begin", with(mine, "function_version", "2", "recompute", true)));
        assertRefused(
                "invalid_input",
                "must name each",
                () -> served.action("job.begin", with(theirs, "columns", List.of("b"))));
        served.action("job.begin", with(mine, "job", "mine"));
        assertRefused(
                "permission_denied",
                "column 'x'",
                () -> served.action("publish", with(DOCS, "jobs", List.of("mine", "j"))));
        assertThat(served.action("job.describe", JOB)).isEqualTo(begun);
    }

    @Test
    void otherTablesAreOutOfSightAndOutOfReach() {
        served.create("other", 1, 1);
        served.create("news", 1, 1);
        served.action("export", with(DOCS, "dataset", "docs.lance"));
        String write = served.action("write.begin", DOCS).get("write").asText();
        as("keeper");
        assertThat(catchThrowable(() -> served.action("count", Map.of("table", "new"))))
                .hasMessageContaining("There is no table 'new'.")
                .hasMessageNotContaining("news");
        as("outsider");
        Map<String, Object> other = Map.of("table", "other");
        assertThat(served.action("tables", Map.of()).get("tables"))
                .extracting(JsonNode::asText)
                .containsExactly("other");
        assertThat(served.client.listFlights(Criteria.ALL)).hasSize(1);
        assertRefused(
                "permission_denied", "reaches only [other]", () -> served.action("count", Map.of("table", "absent")));
        for (String type : List.of("import", "export", "export.unpin")) {
            assertRefused(
                    "permission_denied",
                    "'docs.lance'",
                    () -> served.action(type, with(other, "dataset", "docs.lance")));
        }
        assertRefused(
                "conflict",
                "another table's",
                () -> served.action("write.commit", with(other, "write", write, "parts", List.of())));
    }

    @Test
    void aFileOfTokensGrantsOnlyWhatItSays() {
        String file =
                "{'a': {'token': 'S-1'}, 'b': {'token': 'S-2', 'tables': ['t'], 'write': ['x']}, 'c': {'token': 'S-3', 'write': 'all'}}";
        assertThat(parse(file))
                .extracting(token -> token.grant)
                .containsExactly(
                        new Grant("a", null, Set.of()),
                        new Grant("b", Set.of("t"), Set.of("x")),
                        new Grant("c", null, null));
        for (String wrong : List.of(
                "{}",
                "[]",
                "{'a': S}",
                "{'a': 'S'}",
                "{'a b': {'token': 'S'}}",
                "{'a': {'token': 'short'}}",
                "{'a': {'token': 'S', 'table': ['t']}}",
                "{'a': {'token': 'S', 'tables': null}}",
                "{'a': {'token': 'S', 'write': true}}",
                "{'a': {'token': 'S-1'}, 'a': {'token': 'S-2'}}",
                "{'a': {'token': 'S'}, 'b': {'token': 'S'}}")) {
            assertThat(catchThrowable(() -> SarissaServer.start(
                                    served.session,
                                    root.toString(),
                                    ServerOptions.defaults().withPort(0).withNamedTokens(parse(wrong)))
                            .close()))
                    .as(wrong)
                    .isInstanceOf(InvalidInputException.class)
                    .hasNoCause()
                    .hasMessageNotContaining("long_secret");
        }
        assertThatThrownBy(() -> parse("{'ann': {'token': 'tiny'}}"))
                .hasMessageContainingAll("'ann'", "16 to")
                .hasMessageNotContaining("tiny");
    }

    private static List<NamedToken> parse(String file) {
        return NamedToken.parse(
                file.replace('\'', '"').replace("S", "a_rather_long_secret").getBytes(UTF_8));
    }

    @Test
    void aServerWithNamedTokensMakesNoneOfItsOwn() {
        try (SarissaServer named = SarissaServer.start(
                served.session,
                root.toString(),
                ServerOptions.defaults().withPort(0).withNamedTokens(TOKENS))) {
            assertThat(named.tokenFile()).isEmpty();
            assertThatThrownBy(named::token).isInstanceOf(IllegalStateException.class);
        }
    }
}
