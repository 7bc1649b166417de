package dev.sarissa.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TestSessions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.flight.Action;
import org.apache.arrow.flight.CallHeaders;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightClient.ClientStreamListener;
import org.apache.arrow.flight.FlightClientMiddleware;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.SyncPutListener;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A server with a session of its own, and a client that knows only the documented protocol. Closing finds leaks. */
final class Served implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper();
    static final String TOKEN = "the-token-of-the-tests";

    final Path root;
    final Session session;
    final SarissaServer server;
    final BufferAllocator allocator = new RootAllocator();
    final FlightClient client;

    /** What the client's calls carry, unless it is null. */
    volatile String token;

    Served(Path root) {
        this(root, ServerOptions.defaults(), UnaryOperator.identity());
    }

    Served(Path root, ServerOptions options, UnaryOperator<ObjectStore> stores) {
        this(root, options.withToken(TOKEN), stores, TOKEN);
    }

    Served(Path root, ServerOptions options, UnaryOperator<ObjectStore> stores, String token) {
        this.root = root;
        this.token = token;
        SessionOptions defaults = SessionOptions.defaults();
        session = TestSessions.through(defaults, stores);
        server = SarissaServer.start(session, root.toString(), options.withPort(0));
        URI uri = URI.create(server.uri());
        client = FlightClient.builder(allocator, Location.forGrpcInsecure(uri.getHost(), uri.getPort()))
                .intercept(call -> new Bearer(this.token))
                .build();
    }

    private record Bearer(String token) implements FlightClientMiddleware {
        @Override
        public void onBeforeSendingHeaders(CallHeaders headers) {
            if (token != null) {
                headers.insert("authorization", "Bearer " + token);
            }
        }

        @Override
        public void onHeadersReceived(CallHeaders headers) {}

        @Override
        public void onCallCompleted(CallStatus status) {}
    }

    /** A table whose column {@code id} counts from 0. */
    Table create(String name, int rows, int rowsPerFragment) {
        try (ArrowReader input = Longs.reader(batch("id", rows, 0), session.allocator())) {
            return session.createTable(
                    root.resolve(name).toString(),
                    input,
                    TableOptions.defaults(),
                    WriteOptions.defaults().withRowsPerFragment(rowsPerFragment));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    VectorSchemaRoot batch(String column, int rows, long first) {
        return Longs.batch(allocator, rows, row -> first + row, column);
    }

    static Map<String, Object> with(Map<String, ?> fields, Object... namesAndValues) {
        Map<String, Object> all = new HashMap<>(fields);
        for (int i = 0; i < namesAndValues.length; i += 2) {
            all.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return all;
    }

    static byte[] json(Map<String, ?> fields) {
        return JSON.valueToTree(fields).toString().getBytes(UTF_8);
    }

    static JsonNode parse(byte[] json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    JsonNode action(String type, Map<String, ?> request) {
        List<byte[]> results = new ArrayList<>();
        client.doAction(new Action(type, json(request))).forEachRemaining(result -> results.add(result.getBody()));
        assertThat(results).hasSize(1);
        return parse(results.get(0));
    }

    List<List<Object>> get(Map<String, ?> ticket) throws Exception {
        return get(new Ticket(json(ticket)));
    }

    List<List<Object>> get(Ticket ticket) throws Exception {
        return get(
                ticket,
                batch -> IntStream.range(0, batch.getRowCount())
                        .mapToObj(row -> batch.getFieldVectors().stream()
                                .map(vector -> vector.getObject(row))
                                .toList())
                        .toList());
    }

    List<List<Object>> get(Ticket ticket, Function<VectorSchemaRoot, List<List<Object>>> values) throws Exception {
        List<List<Object>> rows = new ArrayList<>();
        try (FlightStream stream = client.getStream(ticket)) {
            while (stream.next()) {
                rows.addAll(values.apply(stream.getRoot()));
            }
        }
        return rows;
    }

    /** Sends and closes a batch, as the stream's end. */
    JsonNode put(Map<String, ?> command, VectorSchemaRoot batch) throws Exception {
        return put(command, batch, "end");
    }

    JsonNode put(Map<String, ?> command, VectorSchemaRoot batch, String metadata) throws Exception {
        return put(json(command), batch, metadata);
    }

    JsonNode put(byte[] command, VectorSchemaRoot batch, String metadata) throws Exception {
        try (batch;
                SyncPutListener replies = new SyncPutListener()) {
            ClientStreamListener stream = client.startPut(FlightDescriptor.command(command), batch, replies);
            ArrowBuf mark = allocator.buffer(metadata.length());
            mark.writeBytes(metadata.getBytes(UTF_8));
            stream.putNext(mark);
            stream.completed();
            stream.getResult();
            try (PutResult reply = replies.read()) {
                byte[] bytes = new byte[(int) reply.getApplicationMetadata().writerIndex()];
                reply.getApplicationMetadata().getBytes(0, bytes);
                return parse(bytes);
            }
        }
    }

    static void assertRefused(String kind, String words, ThrowingCallable call) {
        FlightRuntimeException error = catchThrowableOfType(FlightRuntimeException.class, call);
        assertThat(error).as("a refusal with '%s'", words).isNotNull();
        JsonNode report = parse(error.status().description().getBytes(UTF_8));
        assertThat(report.path("message").asText()).contains(words);
        assertThat(report.path("error").asText()).isEqualTo(kind);
    }

    @Override
    public void close() throws InterruptedException {
        client.close();
        server.close();
        session.close();
        allocator.close();
    }
}
