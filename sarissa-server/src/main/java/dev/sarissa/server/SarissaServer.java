package dev.sarissa.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sarissa.InvalidInputException;
import dev.sarissa.Session;
import dev.sarissa.server.internal.flight.CallRecord;
import dev.sarissa.server.internal.flight.CallTracker;
import dev.sarissa.server.internal.flight.DeltaDictionaries;
import dev.sarissa.server.internal.flight.DirectWrites;
import dev.sarissa.server.internal.flight.FlightCalls;
import dev.sarissa.server.internal.flight.KeyPairCheck;
import dev.sarissa.server.internal.flight.Limits;
import dev.sarissa.server.internal.flight.TokenCheck;
import dev.sarissa.server.internal.flight.TokenFile;
import dev.sarissa.server.internal.monitor.CallLog;
import dev.sarissa.server.internal.monitor.MetricsEndpoint;
import dev.sarissa.server.internal.service.Grant;
import dev.sarissa.server.internal.service.TableService;
import io.grpc.Server;
import io.grpc.ServerInterceptors;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import org.apache.arrow.flight.FlightGrpcUtils;
import org.apache.arrow.flight.auth.ServerAuthHandler;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Serves the tables under one root over Arrow Flight. All state is in the store, so any number of servers can share a
 * root, and one that is killed loses nothing. Its clients' commits are grouped, as those of any one session are.
 */
public final class SarissaServer implements AutoCloseable {
    /** A peer that has vanished would otherwise hold its streams for ever. */
    private static final long KEEPALIVE_SECONDS = 60;

    private static final long CANCELLED_CALLS_SECONDS = 60;

    /** Netty's default cuts a batch into writes of 64 KiB. */
    private static final WriteBufferWaterMark SOCKET_WRITES = new WriteBufferWaterMark(1 << 20, 2 << 20);

    private final ServerOptions options;
    private final BufferAllocator allocator;
    private final ExecutorService threads;
    private final EventLoopGroup sockets;
    private final Server server;
    private final String uri;
    private final @Nullable String token;
    private final CallLog log;
    private final @Nullable MetricsEndpoint metrics;
    private final @Nullable TokenFile tokenFile;
    private boolean closed;

    private SarissaServer(Session session, String root, InetAddress address, ServerOptions options) {
        this.options = options;
        boolean makesToken = options.token == null && options.namedTokens.isEmpty();
        token = makesToken ? TokenFile.newToken() : options.token;
        TokenCheck tokens = new TokenCheck(services(session, root, token, options.namedTokens));
        NettyServerBuilder builder = NettyServerBuilder.forAddress(new InetSocketAddress(address, options.port))
                .maxInboundMessageSize(options.maxMessageBytes)
                .withChildOption(ChannelOption.WRITE_BUFFER_WATER_MARK, SOCKET_WRITES)
                .keepAliveTime(KEEPALIVE_SECONDS, SECONDS)
                .keepAliveTimeout(KEEPALIVE_SECONDS, SECONDS)
                .permitKeepAliveTime(KEEPALIVE_SECONDS / 6, SECONDS);
        secure(builder, options.tls);
        metrics = options.metrics == null ? null : listen(options.metrics);
        log = new CallLog(options.log, SarissaServer::daemon);
        allocator = session.allocator().newChildAllocator("flight", 0, Long.MAX_VALUE);
        // The limit on streams is what bounds these threads.
        threads = Executors.newCachedThreadPool(SarissaServer::daemon);
        Limits limits = new Limits(options.maxMessageBytes, options.maxStreams);
        FlightCalls service = new FlightCalls(allocator, threads, limits);
        sockets = new NioEventLoopGroup(0, new DefaultThreadFactory("sarissa-socket", true));
        server = builder.executor(threads)
                .channelFactory(DirectWrites::listener)
                .bossEventLoopGroup(sockets)
                .workerEventLoopGroup(sockets)
                .addService(ServerInterceptors.intercept(
                        FlightGrpcUtils.createFlightService(allocator, service, ServerAuthHandler.NO_OP, threads),
                        new DeltaDictionaries(),
                        tokens,
                        new CallTracker(this::report)))
                .build();

        try {
            server.start();
        } catch (IOException e) {
            close();
            throw cannotListen(options.host, options.port, e);
        }
        uri = "%s://%s:%d".formatted(options.tls == null ? "grpc" : "grpc+tls", inUri(options.host), server.getPort());
        try {
            tokenFile =
                    makesToken ? TokenFile.write(options.tokenDirectory(), address, server.getPort(), token()) : null;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        if (metrics != null) {
            metrics.watch(session, service, limits, log);
            metrics.setHealthy(true);
        }
    }

    /** The service behind each secret. They share the session, and so their caches and their commits. */
    private static Map<String, TableService> services(
            Session session, String root, @Nullable String unnamed, List<NamedToken> named) {
        Map<String, TableService> services = new HashMap<>();
        BiConsumer<String, Grant> add = (secret, grant) -> {
            if (services.put(
                            secret,
                            new TableService(session, root, TableService.Reach.ROOT, grant, session.allocator()))
                    != null) {
                throw new InvalidInputException(
                        "The token '%s' has the same secret as another. Give each its own.".formatted(grant.name()));
            }
        };
        if (unnamed != null) {
            add.accept(unnamed, Grant.EVERYTHING);
        }
        named.forEach(token -> add.accept(token.secret, token.grant));
        return services;
    }

    private static MetricsEndpoint listen(InetSocketAddress at) {
        try {
            return new MetricsEndpoint(
                    new InetSocketAddress(resolve(at.getHostString()), at.getPort()), SarissaServer::daemon);
        } catch (IOException e) {
            throw cannotListen(at.getHostString(), at.getPort(), e);
        }
    }

    private static InvalidInputException cannotListen(String host, int port, IOException cause) {
        return new InvalidInputException(
                "Cannot listen on %s:%d: %s. Choose another address or port."
                        .formatted(inUri(host), port, reason(cause)),
                cause);
    }

    private static String inUri(String host) {
        return host.matches("[^\\[]*:.*") ? "[" + host + "]" : host;
    }

    private void report(CallRecord call) {
        log.add(call);
        if (metrics != null) {
            metrics.add(call);
        }
    }

    /**
     * Starts listening. The session stays the caller's, to close after the server.
     *
     * @param root a directory or a URI, whose subdirectories are tables. It need not exist yet
     * @throws InvalidInputException if the options would expose the tables, the address cannot be had, or a token that the server made cannot be kept from other users
     */
    public static SarissaServer start(Session session, String root, ServerOptions options) {
        InetAddress address = resolve(options.host);
        if (!address.isLoopbackAddress()) {
            if (options.token == null && options.namedTokens.isEmpty()) {
                throw new InvalidInputException(
                        "Other machines can reach %s, so it needs a token that their clients know. Give one, or listen on loopback."
                                .formatted(options.host));
            }
            if (options.tls == null && !options.plaintextAllowed) {
                throw new InvalidInputException(
                        "Other machines can reach %s, so it needs TLS. Give a certificate and its key, or allow plain text on a network that you trust."
                                .formatted(options.host));
            }
        }
        return new SarissaServer(session, root, address, options);
    }

    private static InetAddress resolve(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new InvalidInputException(
                    "The host '%s' has no address. Give a name or an address of this machine.".formatted(host), e);
        }
    }

    private static void secure(NettyServerBuilder builder, ServerOptions.@Nullable Tls tls) {
        if (tls == null) {
            return;
        }
        try {
            builder.useTransportSecurity(tls.certificates().toFile(), tls.key().toFile());
            if (KeyPairCheck.mismatched(tls.certificates(), tls.key())) {
                throw new InvalidKeyException("the key is not that of the first certificate");
            }
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            throw new InvalidInputException(
                    "Cannot serve TLS with %s and %s: %s. Give a PEM certificate chain and its unencrypted PKCS #8 key."
                            .formatted(tls.certificates(), tls.key(), reason(e)),
                    e);
        }
    }

    private static String reason(Exception error) {
        return String.valueOf(
                Objects.requireNonNullElse(error.getCause(), error).getMessage());
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "sarissa-call");
        thread.setDaemon(true);
        return thread;
    }

    /** Where it listens, such as {@code grpc://127.0.0.1:8815}. */
    public String uri() {
        return uri;
    }

    /** Where it serves {@code /metrics} and {@code /health}, if it does, such as {@code http://127.0.0.1:9815}. */
    public Optional<String> metricsUri() {
        return metrics == null || options.metrics == null
                ? Optional.empty()
                : Optional.of("http://%s:%d".formatted(inUri(options.metrics.getHostString()), metrics.port()));
    }

    /**
     * The secret that gives all access: the one in the options, or else one that was made for this server.
     *
     * @throws IllegalStateException if the server has only named tokens
     */
    public String token() {
        if (token == null) {
            throw new IllegalStateException("The server has only named tokens.");
        }
        return token;
    }

    /**
     * The file that holds the token while the server runs, if the server made it. Only this user can read it, and this
     * user's Python finds it there.
     */
    public Optional<Path> tokenFile() {
        return Optional.ofNullable(tokenFile).map(TokenFile::path);
    }

    /** Refuses new calls, lets running ones end within the grace time, and cancels the rest. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (tokenFile != null) {
            tokenFile.close();
        }
        if (metrics != null) {
            metrics.setHealthy(false);
        }
        try (metrics;
                log) {
            server.shutdown().awaitTermination(options.grace.toMillis(), MILLISECONDS);
            server.shutdownNow().awaitTermination(CANCELLED_CALLS_SECONDS, SECONDS);
            // Calls are not interrupted: one that is committing goes on to a known result.
            threads.shutdown();
            threads.awaitTermination(CANCELLED_CALLS_SECONDS, SECONDS);
            stopSockets().await(CANCELLED_CALLS_SECONDS, SECONDS);
        } catch (InterruptedException e) {
            server.shutdownNow();
            stopSockets().awaitUninterruptibly(CANCELLED_CALLS_SECONDS, SECONDS);
            Thread.currentThread().interrupt();
            return;
        }
        allocator.close();
    }

    private Future<?> stopSockets() {
        return sockets.shutdownGracefully(0, CANCELLED_CALLS_SECONDS, SECONDS);
    }
}
