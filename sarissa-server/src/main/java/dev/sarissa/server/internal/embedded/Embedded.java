package dev.sarissa.server.internal.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.Session;
import dev.sarissa.server.SarissaServer;
import dev.sarissa.server.ServerOptions;
import dev.sarissa.server.internal.service.Grant;
import dev.sarissa.server.internal.service.Request;
import dev.sarissa.server.internal.service.TableService;
import java.nio.file.Path;
import java.time.Duration;

/** The service for one root, as the Python process that holds this JVM calls it. Requests and replies are JSON. */
public final class Embedded {
    private final Session session;
    private final String root;
    private final TableService service;

    private Embedded(Session session, String root) {
        this.session = session;
        this.root = root;
        service = new TableService(session, root, TableService.Reach.ANYWHERE, Grant.EVERYTHING, session.allocator());
    }

    public static Call<Embedded> open(Session session, String root) {
        return new Call<>(() -> new Embedded(session, root), false);
    }

    public Call<String> act(String type, String request, boolean inline) {
        return new Call<>(() -> service.act(type, parse(request)).toString(), inline);
    }

    public Call<ExportedRows> read(String request, boolean inline) {
        return new Call<>(() -> new ExportedRows(service.read(parse(request)), session.allocator()), inline);
    }

    public Pipe pipe() {
        return new Pipe(session.allocator());
    }

    /** Starts a write, whose rows the caller then sends through the pipe. */
    public Call<String> write(String request, Pipe pipe) {
        return new Call<>(
                () -> {
                    try (pipe;
                            PipedRows rows = new PipedRows(pipe, session.allocator())) {
                        return service.write(parse(request), rows).toString();
                    }
                },
                false);
    }

    /** Serves the same root on loopback too, with a token of its own, whose file goes in a directory. */
    public Call<SarissaServer> serve(String tokenDirectory) {
        ServerOptions options = ServerOptions.defaults()
                .withPort(0)
                .withGrace(Duration.ofSeconds(2))
                .withTokenDirectory(Path.of(tokenDirectory));
        return new Call<>(() -> SarissaServer.start(session, root, options), false);
    }

    private static Request parse(String request) {
        return Request.parse(request.getBytes(UTF_8));
    }
}
