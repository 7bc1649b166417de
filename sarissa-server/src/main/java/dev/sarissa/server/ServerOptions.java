package dev.sarissa.server;

import dev.sarissa.InvalidInputException;
import dev.sarissa.server.internal.flight.TokenFile;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Immutable settings of a {@link SarissaServer}. */
public final class ServerOptions {
    /** The port of {@link #defaults}. */
    public static final int DEFAULT_PORT = 8815;

    private static final String LOOPBACK = "127.0.0.1";
    private static final int TOKEN_LENGTH_MIN = 16;
    private static final int TOKEN_LENGTH_MAX = 1024;

    // The server reads these. Only a copy that nobody has seen yet is ever written.
    String host = LOOPBACK;
    int port = DEFAULT_PORT;

    @Nullable
    String token;

    List<NamedToken> namedTokens = List.of();
    Consumer<String> log = line -> {};

    @Nullable
    InetSocketAddress metrics;

    private @Nullable Path tokenDirectory;

    @Nullable
    Tls tls;

    boolean plaintextAllowed;
    int maxMessageBytes = 64 << 20;
    int maxStreams = 256;
    Duration grace = Duration.ofSeconds(10);

    record Tls(Path certificates, Path key) {}

    private ServerOptions() {}

    /**
     * Port 8815 of loopback, a random {@linkplain SarissaServer#token token}, messages of up to 64 MiB, 256 calls at
     * once, 10 s for them to end at shutdown, no log and no metrics.
     */
    public static ServerOptions defaults() {
        return new ServerOptions();
    }

    /** The address to listen on. Any but a loopback address needs a token that you give, and TLS or {@link #withPlaintextAllowed}. */
    public ServerOptions withHost(String name) {
        return with(next -> next.host = checkHost(name));
    }

    private static String checkHost(String name) {
        if (name.isBlank()) {
            throw new InvalidInputException("The host is empty. Give a name or an address, such as 127.0.0.1.");
        }
        return name;
    }

    /** The port to listen on, or 0 for any that is free. */
    public ServerOptions withPort(int number) {
        return with(next -> next.port = between("The port", number, 0, 65_535));
    }

    /** A secret that gives all access to all tables, as a bearer token: 16 to 1,024 visible ASCII characters. It has no name. */
    public ServerOptions withToken(String secret) {
        return with(next -> next.token = checkSecret(secret, "A token"));
    }

    static String checkSecret(String secret, String subject) {
        if (!secret.matches("[!-~]{%d,%d}".formatted(TOKEN_LENGTH_MIN, TOKEN_LENGTH_MAX))) {
            throw new InvalidInputException(
                    "%s must have %d to %d ASCII characters and no space. 'openssl rand -hex 16' makes one."
                            .formatted(subject, TOKEN_LENGTH_MIN, TOKEN_LENGTH_MAX));
        }
        return secret;
    }

    /** Tokens with names and limits, beside any that {@link #withToken} gives. The server then makes none of its own. */
    public ServerOptions withNamedTokens(List<NamedToken> tokens) {
        if (tokens.isEmpty()
                || tokens.stream().map(token -> token.grant.name()).distinct().count() < tokens.size()) {
            throw new InvalidInputException("Give at least one token, and each a name of its own.");
        }
        return with(next -> next.namedTokens = List.copyOf(tokens));
    }

    /** Takes a line of JSON for each call that has ended, on one thread. Lines are dropped while it is 10,000 behind. */
    public ServerOptions withLog(Consumer<String> lines) {
        return with(next -> next.log = lines);
    }

    /** Serves {@code /metrics} and {@code /health} over HTTP on a port of loopback, or with 0 on any that is free. */
    public ServerOptions withMetrics(int number) {
        return withMetrics(LOOPBACK, number);
    }

    /** The same at any address. Whoever reaches it needs no token. */
    public ServerOptions withMetrics(String name, int number) {
        return with(next -> next.metrics = InetSocketAddress.createUnresolved(
                checkHost(name), between("The port of the metrics", number, 0, 65_535)));
    }

    /**
     * Where a server that is given no token writes its own. The default, where Python looks, is the variable {@code
     * SARISSA_TOKEN_DIR}, or else {@code ~/.sarissa/tokens}.
     */
    public ServerOptions withTokenDirectory(Path directory) {
        return with(next -> next.tokenDirectory = directory);
    }

    /** Serves TLS with a PEM certificate chain and its unencrypted PKCS #8 key. */
    public ServerOptions withTls(Path certificates, Path key) {
        return with(next -> next.tls = new Tls(certificates, key));
    }

    /** Waives TLS beyond loopback. The token and the rows then cross the network in the clear. */
    public ServerOptions withPlaintextAllowed() {
        return with(next -> next.plaintextAllowed = true);
    }

    /** The largest message that a client may send: 64 KiB to 2 GiB. */
    public ServerOptions withMaxMessageBytes(long bytes) {
        return with(next -> next.maxMessageBytes = between("The message size", bytes, 64 << 10, Integer.MAX_VALUE));
    }

    /** The most calls at once, over all connections. A further one is refused, not queued. */
    public ServerOptions withMaxStreams(int calls) {
        return with(next -> next.maxStreams = between("The number of streams", calls, 1, 65_536));
    }

    /** How long {@link SarissaServer#close} lets running calls go on before it cancels them. */
    public ServerOptions withGrace(Duration time) {
        if (time.isNegative()) {
            throw new InvalidInputException("The time for calls to end cannot be negative.");
        }
        return with(next -> next.grace = time);
    }

    Path tokenDirectory() {
        return tokenDirectory == null ? TokenFile.defaultDirectory() : tokenDirectory;
    }

    private static int between(String name, long value, int min, int max) {
        if (value < min || value > max) {
            throw new InvalidInputException("%s must be from %d to %d, but is %d.".formatted(name, min, max, value));
        }
        return (int) value;
    }

    private ServerOptions with(Consumer<ServerOptions> edit) {
        ServerOptions next = new ServerOptions();
        next.host = host;
        next.port = port;
        next.token = token;
        next.namedTokens = namedTokens;
        next.log = log;
        next.metrics = metrics;
        next.tokenDirectory = tokenDirectory;
        next.tls = tls;
        next.plaintextAllowed = plaintextAllowed;
        next.maxMessageBytes = maxMessageBytes;
        next.maxStreams = maxStreams;
        next.grace = grace;
        edit.accept(next);
        return next;
    }
}
