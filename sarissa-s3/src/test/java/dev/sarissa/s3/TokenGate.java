package dev.sarissa.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Relays connections to a loopback server, and notes the session tokens. s3proxy itself ignores tokens. */
final class TokenGate implements AutoCloseable {
    private static final Pattern TOKEN = Pattern.compile("x-amz-security-token: (\\S+)");

    /** The session tokens of the requests so far. */
    final Set<String> seen = ConcurrentHashMap.newKeySet();

    private final ServerSocket listener = new ServerSocket(0, 64, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();

    @SuppressWarnings("FutureReturnValueIgnored") // Each task ends by the failure of a closed socket.
    TokenGate(int serverPort) throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                clients.add(client);
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                threads.submit(() -> server.getInputStream().transferTo(client.getOutputStream()));
                threads.submit(() -> relay(client, server));
            }
        });
    }

    private Void relay(Socket client, Socket server) throws IOException {
        try (server;
                InputStream in = client.getInputStream()) {
            byte[] buffer = new byte[1 << 16];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                String text = new String(buffer, 0, count, ISO_8859_1).toLowerCase(Locale.ROOT);
                Matcher token = TOKEN.matcher(text);
                if (token.find()) {
                    seen.add(token.group(1));
                }
                server.getOutputStream().write(buffer, 0, count);
            }
        }
        return null;
    }

    int port() {
        return listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket client : clients) {
            client.close();
        }
        threads.shutdown();
    }
}
