package dev.sarissa.bench;

import dev.sarissa.bench.harness.Suite;
import java.util.List;

/** The Flight service and its Python clients. */
final class ServerSuite {
    static final Suite SUITE = new Suite("server", 2L << 30, List.of());

    private ServerSuite() {}
}
