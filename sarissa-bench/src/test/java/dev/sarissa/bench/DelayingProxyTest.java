package dev.sarissa.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.bench.fixture.DelayingProxy;
import dev.sarissa.bench.fixture.DelayingProxy.Traffic;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DelayingProxyTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @Test
    void countsRequestsTheirLongestChainAndTheBytesOfReplies() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 2, LOOPBACK);
                DelayingProxy proxy = new DelayingProxy(server.getLocalPort(), Duration.ofMillis(1));
                Socket first = new Socket(LOOPBACK, proxy.port());
                Socket firstServed = server.accept();
                Socket second = new Socket(LOOPBACK, proxy.port());
                Socket secondServed = server.accept()) {
            // Two requests overlap, of which one is sent in two parts, and one answered in two. A third follows.
            send(first, firstServed, 10);
            send(first, firstServed, 10);
            send(second, secondServed, 10);
            send(firstServed, first, 100);
            send(secondServed, second, 200);
            send(secondServed, second, 300);
            send(first, firstServed, 10);
            send(firstServed, first, 400);

            assertThat(proxy.drain()).isEqualTo(new Traffic(3, 2, 1000));
            assertThat(proxy.drain()).isEqualTo(new Traffic(0, 0, 0));
        }
    }

    private static void send(Socket from, Socket to, int bytes) throws IOException {
        from.getOutputStream().write(new byte[bytes]);
        assertThat(to.getInputStream().readNBytes(bytes)).hasSize(bytes);
    }
}
