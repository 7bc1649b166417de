package dev.sarissa.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import dev.sarissa.server.NamedToken;
import dev.sarissa.server.SarissaServer;
import dev.sarissa.server.ServerOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "serve",
        description = "Serve the tables under a root over Arrow Flight, for Python and other clients.",
        sortOptions = false)
final class ServeCommand implements Subcommand {
    private static final String TOKEN_VARIABLE = "SARISSA_TOKEN";

    @Parameters(paramLabel = "ROOT", description = "A directory or a URI whose subdirectories are tables.")
    private String root = "";

    @Option(
            names = "--host",
            paramLabel = "HOST",
            description =
                    "The address to listen on. Default: 127.0.0.1. Any but loopback needs a token of yours, and TLS or"
                            + " --allow-plaintext.")
    private @Nullable String host;

    @Option(names = "--port", paramLabel = "N", description = "Default: 8815. 0 takes any that is free.")
    private int port = ServerOptions.DEFAULT_PORT;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Holds the token that clients must give. Default: the variable " + TOKEN_VARIABLE
                    + ", or else a random one, in a file that only you can read and that your Python finds.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--tokens",
            paramLabel = "FILE",
            description = "Holds tokens with names and limits, as JSON. The server then makes none, and ignores "
                    + TOKEN_VARIABLE + ".")
    private @Nullable Path namedTokens;

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "Serve TLS with this PEM certificate chain.")
    private @Nullable Path certificates;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "Its unencrypted PKCS #8 key.")
    private @Nullable Path key;

    @Option(names = "--allow-plaintext", description = "Do without TLS beyond loopback, on a network that you trust.")
    private boolean allowPlaintext;

    @Option(
            names = "--max-message-bytes",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "The largest message that a client may send. Default: 64MiB.")
    private @Nullable Long maxMessageBytes;

    @Option(names = "--max-streams", paramLabel = "N", description = "The most calls at once. Default: 256.")
    private @Nullable Integer maxStreams;

    @Option(
            names = "--grace",
            paramLabel = "TIME",
            description = "How long running calls may go on at shutdown. Default: 10s.")
    private @Nullable Duration grace;

    @Option(
            names = "--metrics-host",
            paramLabel = "HOST",
            description = "The address of /metrics and /health, which take no token. Default: 127.0.0.1.")
    private @Nullable String metricsHost;

    @Option(names = "--metrics-port", paramLabel = "N", description = "Their port. Default: any that is free.")
    private int metricsPort;

    @Option(names = "--no-log", description = "Do not write a line to standard error for each call.")
    private boolean noLog;

    @Option(
            names = "--until-stdin-closes",
            description = "Also stop at the end of standard input, and so never outlive the process that holds it.")
    private boolean untilInputCloses;

    @Override
    public void run(Context context) throws IOException {
        // gRPC and Netty warn, with a stack trace, of every stream that a client leaves early.
        Logger transport = Logger.getLogger("io");
        transport.setLevel(Level.SEVERE);
        SarissaServer server = SarissaServer.start(context.session(), root, options(context));
        Thread hook = new Thread(() -> stop(server, context));
        Runtime.getRuntime().addShutdownHook(hook);
        try (server) {
            context.say("Serving %s at %s".formatted(Failure.withoutSecrets(root), server.uri()));
            String metrics = server.metricsUri().orElseThrow();
            context.say("Metrics are at %s/metrics, and the health check at %s/health".formatted(metrics, metrics));
            context.field("metrics_uri", metrics);
            Optional<Path> made = server.tokenFile();
            if (made.isPresent()) {
                context.say("Clients need the token in %s. This user's Python finds it there.".formatted(made.get()));
                context.field("token_file", made.get().toString());
            }
            // Whoever started it needs the address now, not at the end.
            context.field("uri", server.uri()).finish();
            if (untilInputCloses) {
                context.console().in().transferTo(OutputStream.nullOutputStream());
            } else {
                awaitHalt();
            }
        } finally {
            Reference.reachabilityFence(transport);
            withdraw(hook);
        }
    }

    private static void withdraw(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException isRunning) {
            awaitHalt();
        }
    }

    private static void awaitHalt() {
        new Semaphore(0).acquireUninterruptibly();
    }

    /** A signal is how a server is meant to end, so it is no failure. */
    private static void stop(SarissaServer server, Context context) {
        server.close();
        context.close();
        Runtime.getRuntime().halt(0);
    }

    private ServerOptions options(Context context) throws IOException {
        if ((certificates == null) != (key == null)) {
            throw new InvalidInputException("Give --tls-cert and --tls-key together.");
        }
        String token = token();
        ServerOptions options = ServerOptions.defaults().withPort(port);
        options = host == null ? options : options.withHost(host);
        options = token == null ? options : options.withToken(token);
        options = namedTokens == null ? options : options.withNamedTokens(NamedToken.parse(read(namedTokens)));
        options =
                metricsHost == null ? options.withMetrics(metricsPort) : options.withMetrics(metricsHost, metricsPort);
        options = noLog ? options : options.withLog(context.console().err()::println);
        options = certificates == null || key == null ? options : options.withTls(certificates, key);
        options = allowPlaintext ? options.withPlaintextAllowed() : options;
        options = maxMessageBytes == null ? options : options.withMaxMessageBytes(maxMessageBytes);
        options = maxStreams == null ? options : options.withMaxStreams(maxStreams);
        return grace == null ? options : options.withGrace(grace);
    }

    /** It is never an argument, which other users of the machine could read. */
    private @Nullable String token() throws IOException {
        if (tokenFile != null) {
            return new String(read(tokenFile), UTF_8).strip();
        }
        // Beside named tokens, the variable may be meant for a client, which must not get all access by it.
        return namedTokens == null ? System.getenv(TOKEN_VARIABLE) : null;
    }

    private static byte[] read(Path file) throws IOException {
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new InvalidInputException("Cannot read the token file '%s'. Check the path.".formatted(file));
        }
        return Files.readAllBytes(file);
    }
}
