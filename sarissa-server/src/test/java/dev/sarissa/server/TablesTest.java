package dev.sarissa.server;

import static dev.sarissa.server.Served.assertRefused;
import static dev.sarissa.server.Served.json;
import static dev.sarissa.server.Served.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Table;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.RandomBatches;
import dev.sarissa.testing.SampleFields;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.flight.AsyncPutListener;
import org.apache.arrow.flight.Criteria;
import org.apache.arrow.flight.FlightClient.ClientStreamListener;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class TablesTest {
    private static final Map<String, Object> DOCS = Map.of("table", "docs");

    @TempDir
    Path directory;

    private Served served;
    private Table table;

    @BeforeEach
    void start() {
        served = new Served(directory.resolve("root"));
        table = served.create("docs", 40, 10);
    }

    @AfterEach
    void stop() throws Exception {
        served.close();
    }

    static List<List<Object>> rows(LongStream values) {
        return values.mapToObj(List::<Object>of).toList();
    }

    @Test
    void listsTablesAndNothingElse() throws Exception {
        served.create("another", 1, 1);
        Files.createDirectory(served.root.resolve("no-table"));
        Files.createFile(served.root.resolve("file"));

        assertThat(served.action("tables", Map.of()).toString()).isEqualTo("{\"tables\":[\"another\",\"docs\"]}");
        assertThat(served.client.listFlights(Criteria.ALL))
                .extracting(info -> info.getDescriptor().getPath() + " " + info.getRecords())
                .containsExactly("[another] 1", "[docs] 40");
        assertThat(served.client.getSchema(FlightDescriptor.path("docs")).getSchema())
                .isEqualTo(Longs.schema("id"));
    }

    @Test
    void aPlanIsPrunedAndReadsItsVersionOnAnotherServer() throws Exception {
        FlightInfo plan =
                served.client.getInfo(FlightDescriptor.command(json(with(DOCS, "where", "id >= 15", "part_rows", 20))));
        table.delete("id = 20");

        List<List<List<Object>>> parts = new ArrayList<>();
        try (Served other = new Served(served.root)) {
            for (FlightEndpoint endpoint : plan.getEndpoints()) {
                assertThat(new String(endpoint.getTicket().getBytes(), UTF_8)).doesNotContain("/", ".lance");
                parts.add(other.get(endpoint.getTicket()));
            }
        }

        assertThat(parts).containsExactly(rows(LongStream.range(15, 30)), rows(LongStream.range(30, 40)));
    }

    @Test
    void aTicketDoesNotReadALaterTableOfTheSameName() {
        Ticket ticket = served.client
                .getInfo(FlightDescriptor.path("docs"))
                .getEndpoints()
                .get(0)
                .getTicket();
        served.session.dropTable(table.location());
        served.create("docs", 1, 1);

        assertRefused("not_found", "made anew", () -> served.get(ticket));
    }

    @Test
    void takesRowsInTheOrderGiven() throws Exception {
        table.tag("first", 1);
        table.delete("id < 10");
        Map<String, Object> take = with(DOCS, "op", "take", "tag", "first");

        assertThat(served.get(with(take, "positions", List.of(31, 2, 31)))).isEqualTo(rows(LongStream.of(31, 2, 31)));
        assertThat(served.get(with(take, "addresses", List.of(2L << 32 | 1)))).isEqualTo(rows(LongStream.of(21)));
        assertThat(served.get(with(take, "row_ids", List.of(3)))).isEqualTo(rows(LongStream.of(3)));
    }

    @Test
    void everyStoredTypeComesBackAsItWentIn() throws Exception {
        List<Field> samples = SampleFields.all();
        List<Field> fields = IntStream.range(0, samples.size())
                .mapToObj(i -> SampleFields.named("c" + i, samples.get(i)))
                .toList();
        VectorSchemaRoot batch = new RandomBatches(8).next(fields, 30, served.allocator);
        List<List<Object>> expected = RandomBatches.rows(batch);

        served.put(Map.of("op", "create", "table", "types"), batch);

        assertThat(served.get(new Ticket(json(Map.of("table", "types"))), RandomBatches::rows))
                .isEqualTo(expected);
    }

    /** A client whose input fails closes its stream just so. */
    @Test
    void anAppendByPathNeedsItsEndToo() {
        try (VectorSchemaRoot batch = served.batch("id", 2, 40)) {
            ClientStreamListener stream =
                    served.client.startPut(FlightDescriptor.path("docs"), batch, new AsyncPutListener());
            stream.putNext();
            stream.completed();
            assertRefused("invalid_input", "nothing was committed", stream::getResult);
        }
        assertThat(served.action("count", DOCS).get("rows").asLong()).isEqualTo(40);
    }

    @Test
    void anAppendNeedsItsEndAndAppliesOnceForAKey() throws Exception {
        assertRefused("invalid_input", "nothing was committed", () -> served.put(DOCS, served.batch("id", 2, 40), "?"));

        for (int repeat = 0; repeat < 2; repeat++) {
            assertThat(served.put(with(DOCS, "key", "k"), served.batch("id", 2, 40)))
                    .hasToString("{\"version\":2,\"rows\":2,\"stale_cells\":0,\"repeated\":%s}".formatted(repeat > 0));
        }
        served.put(DOCS, served.batch("id", 300_000, 42));

        assertThat(Longs.values(table.latest().scan()))
                .isEqualTo(LongStream.range(0, 300_042).boxed().toList());
    }

    @Test
    void anAppendGoesByWhatAnotherProcessHasJustDoneToTheTable() throws Exception {
        served.put(with(DOCS, "key", "k"), served.batch("id", 1, 40));
        try (Served other = new Served(served.root)) {
            Table same = other.session.open(table.location());
            same.renameColumn("id", "old");
            same.addColumn(Longs.field("id"));
            served.put(DOCS, served.batch("id", 1, 7));
            assertThat(served.get(with(DOCS, "columns", List.of("id"), "where", "old IS NULL")))
                    .isEqualTo(rows(LongStream.of(7)));

            same.addColumn(Longs.field("new"));
            served.put(DOCS, served.batch("new", 1, 8));
            assertThat(same.latest().rowCount()).isEqualTo(43);

            for (String key : List.of("k", "another")) {
                other.session.dropTable(table.location());
                Table anew = other.create("docs", 1, 1);
                served.put(with(DOCS, "key", key), served.batch("id", 1, 1));
                assertThat(Longs.values(anew.latest().scan())).containsExactly(0L, 1L);
            }
        }
    }

    @Test
    void aBatchWithWrongOffsetsNeverReachesAFile() {
        VarCharVector text = new VarCharVector("text", served.allocator);
        text.setSafe(0, "ab".getBytes(UTF_8));
        text.setSafe(1, "cd".getBytes(UTF_8));
        text.setValueCount(2);
        VectorSchemaRoot batch = VectorSchemaRoot.of(text);
        text.getOffsetBuffer().setInt(Integer.BYTES, 1 << 20);

        assertRefused("invalid_input", "not valid", () -> served.put(Map.of("op", "create", "table", "t"), batch));
        assertThat(served.action("tables", Map.of()).path("tables")).hasSize(1);
    }

    @Test
    void noNameReachesOutsideTheRoot() throws Exception {
        Table outside = served.create("../outside", 1, 1);
        Files.createSymbolicLink(served.root.resolve("link"), directory.resolve("outside"));
        Files.createSymbolicLink(served.root.resolve("dangling"), directory.resolve("new"));

        for (String name : List.of(
                "../outside",
                "../new",
                "docs/../../outside",
                outside.location(),
                "file://" + outside.location(),
                "..",
                ".",
                "",
                "..\\outside",
                "%2e%2e%2foutside",
                "docs/data",
                "docs\0",
                "\ud800",
                "_sarissa",
                "x".repeat(256),
                "link",
                "dangling")) {
            Map<String, Object> request = Map.of("table", name);
            String words = name.matches("link|dangling") ? "symbolic link" : "not a table's name";
            // A lone surrogate is sent as a question mark, which is refused as well.
            assertRefused("invalid_input", words, () -> served.get(request));
            assertRefused("invalid_input", words, () -> served.action("compact", request));
            assertRefused("invalid_input", words, () -> served.put(request, served.batch("id", 1, 0)));
            assertRefused(
                    "invalid_input", words, () -> served.put(with(request, "op", "create"), served.batch("id", 1, 0)));
        }

        assertThat(served.action("tables", Map.of()).path("tables")).hasSize(1);
        assertThat(outside.latest().version()).isEqualTo(1);
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("root", "outside");
    }

    @Test
    void wrongRequestsSayWhatIsWrong() {
        Map.of(
                        with(DOCS, "wher", "id = 1"), "Did you mean 'where'",
                        with(DOCS, "limit", "1"), "'limit' must be a whole number",
                        with(DOCS, "columns", "id"), "a list of strings",
                        with(DOCS, "version", 1, "tag", "t"), "only one of version and tag",
                        with(DOCS, "fragments", List.of(2, 1)), "first and the last",
                        with(DOCS, "op", "take"), "needs positions",
                        with(DOCS, "op", "drop"), "must be scan",
                        with(Map.of()), "lacks the field 'table'")
                .forEach((ticket, words) -> assertRefused("invalid_input", words, () -> served.get(ticket)));
        for (String body : List.of("[]", "{", "{} {}", "{\"table\":\"a\",\"table\":\"b\"}", "[".repeat(100_000))) {
            assertRefused("invalid_input", "JSON", () -> served.get(new Ticket(body.getBytes(UTF_8))));
        }
        byte[] huge = ("{\"positions\":[" + "0,".repeat(1 << 22) + "0]}").getBytes(UTF_8);
        assertRefused("invalid_input", "Split the request", () -> served.get(new Ticket(huge)));
        assertRefused("invalid_input", "Did you mean 'tables'", () -> served.action("tabels", Map.of()));
        assertRefused("invalid_input", "lacks the field 'where'", () -> served.action("delete", DOCS));
        assertRefused(
                "invalid_input", "IPC schema", () -> served.action("job.begin", with(DOCS, "outputs", "/////////38=")));
        assertRefused("not_found", "Did you mean 'docs'", () -> served.get(Map.of("table", "doc")));
    }
}
