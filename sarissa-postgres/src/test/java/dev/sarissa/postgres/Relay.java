package dev.sarissa.postgres;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;

/** Stands for the network before a server: it delays each reply, and can lose everything. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
    private volatile boolean silent;

    Relay(int serverPort, Duration delay) throws IOException {
        new Thread(() -> {
                    try {
                        while (true) {
                            Socket client = listener.accept();
                            Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                            new Thread(() -> copy(client, server, Duration.ZERO)).start();
                            new Thread(() -> copy(server, client, delay)).start();
                        }
                    } catch (IOException closed) {
                        // The test is over.
                    }
                })
                .start();
    }

    private void copy(Socket from, Socket to, Duration delay) {
        byte[] bytes = new byte[8192];
        try (from;
                to) {
            for (int count; (count = from.getInputStream().read(bytes)) >= 0; ) {
                Thread.sleep(delay.toMillis());
                if (!silent) {
                    to.getOutputStream().write(bytes, 0, count);
                }
            }
        } catch (IOException | InterruptedException closed) {
            // One side has hung up, and now so has the other.
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    void fallSilent() {
        silent = true;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
