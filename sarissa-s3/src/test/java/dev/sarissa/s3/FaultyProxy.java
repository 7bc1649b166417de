package dev.sarissa.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Relays HTTP to a loopback server, one request to a connection. It notes the requests, and can cut, delay or throttle them. */
final class FaultyProxy implements AutoCloseable {
    enum Fault {
        NONE,
        /** Answers 429, and passes nothing on. */
        TOO_MANY,
        /** Answers 503 with no body, and asks for a day's pause. */
        UNAVAILABLE,
        DENIED,
        /** Passes the request on, and answers 503 all the same. */
        PASSED_BUT_UNAVAILABLE,
        /** Ends the reply halfway through its body. */
        CUT,
        /** The same in a reply that states no length. */
        CUT_UNSIZED,
        /** Ends a reply that states no length before its body. */
        BODY_LOST,
        /** Hangs up, and keeps the request for {@link #deliverDelayed}. */
        DELAYED
    }

    /** The head of a request. */
    record Sent(String head) {
        boolean is(String method) {
            return head.startsWith(method + " ");
        }

        /** Empty if there is none. */
        String header(String name) {
            return head.lines()
                    .filter(line -> line.toLowerCase(Locale.ROOT).startsWith(name + ":"))
                    .map(line -> line.substring(name.length() + 1).strip())
                    .findFirst()
                    .orElse("");
        }
    }

    final Queue<Sent> seen = new ConcurrentLinkedQueue<>();

    private final int serverPort;
    private final ServerSocket listener = new ServerSocket(0, 256, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<String> delayed = new ConcurrentLinkedQueue<>();
    private volatile Function<Sent, Fault> faults = request -> Fault.NONE;

    @SuppressWarnings("FutureReturnValueIgnored") // A task that fails closes its socket, which the client sees.
    FaultyProxy(int serverPort) throws IOException {
        this.serverPort = serverPort;
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                threads.submit(() -> serve(client));
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Forgets the requests so far, and chooses the fault of each later one. */
    void inject(Function<Sent, Fault> chosen) {
        seen.clear();
        faults = chosen;
    }

    /** The same for the next few requests. */
    void script(Fault... next) {
        Queue<Fault> left = new ConcurrentLinkedQueue<>(List.of(next));
        inject(request -> requireNonNullElse(left.poll(), Fault.NONE));
    }

    void deliverDelayed() throws IOException {
        pass(delayed.remove());
    }

    private Void serve(Socket client) throws IOException {
        try (client) {
            InputStream in = new BufferedInputStream(client.getInputStream());
            Sent sent = new Sent(readHead(in));
            seen.add(sent);
            byte[] body = in.readNBytes(Integer.parseInt("0" + sent.header("content-length")));
            Fault fault = faults.apply(sent);
            String request =
                    sent.head().replaceFirst("(?i)\r\nConnection: [^\r]*", "").stripTrailing()
                            + "\r\nConnection: close\r\n\r\n" + new String(body, ISO_8859_1);
            client.getOutputStream().write(reply(fault, request).getBytes(ISO_8859_1));
        }
        return null;
    }

    private String reply(Fault fault, String request) throws IOException {
        return switch (fault) {
            case NONE -> pass(request);
            case TOO_MANY -> refusal("429 Too Many Requests");
            case UNAVAILABLE -> refusal("503 Service Unavailable\r\nRetry-After: 86400");
            case DENIED -> refusal("403 Forbidden");
            case PASSED_BUT_UNAVAILABLE -> {
                pass(request);
                yield refusal("503 Service Unavailable");
            }
            case CUT -> cut(pass(request), 0.5);
            case CUT_UNSIZED -> unsized(cut(pass(request), 0.5));
            case BODY_LOST -> unsized(cut(pass(request), 0));
            case DELAYED -> {
                delayed.add(request);
                yield "";
            }
        };
    }

    private static String refusal(String status) {
        return "HTTP/1.1 " + status + "\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
    }

    private static String cut(String reply, double share) {
        int body = reply.indexOf("\r\n\r\n") + 4;
        return reply.substring(0, body + (int) (share * (reply.length() - body)));
    }

    private static String unsized(String reply) {
        return reply.replaceFirst("(?i)\r\nContent-Length: \\d+", "");
    }

    private String pass(String request) throws IOException {
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            server.getOutputStream().write(request.getBytes(ISO_8859_1));
            return new String(server.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    private static String readHead(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }
}
