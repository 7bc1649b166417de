package dev.sarissa.bench.corpus;

import dev.sarissa.SessionOptions;
import dev.sarissa.bench.fixture.Server;
import java.util.Locale;
import java.util.Map;

/** The systems that are compared. Each reads only tables that it has written itself. */
enum Side {
    SARISSA,
    LANCE;

    /** A new client of the local disk, with nothing cached. */
    Client local() {
        return switch (this) {
            case SARISSA -> new SarissaClient(SessionOptions.defaults());
            case LANCE -> new LanceClient(Map.of());
        };
    }

    /** A new client of the S3 server at a loopback port, with nothing cached. */
    Client onS3(int port) {
        return switch (this) {
            case SARISSA -> new SarissaClient(Server.sarissaOptions(port));
            case LANCE -> new LanceClient(Server.lanceOptions(port));
        };
    }

    /** Where this system keeps its table of some name. */
    String location(String folder, String table) {
        return "%s/%s-%s".formatted(folder, name().toLowerCase(Locale.ROOT), table);
    }
}
