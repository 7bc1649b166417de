package dev.sarissa.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.Service;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;

class S3ProxyTest extends S3ServerContract {
    @Override
    String kind() {
        return "s3proxy";
    }

    /** Unlike S3, s3proxy lists a put in progress, as its key and a UUID. No name of a table has that form. */
    @Override
    protected boolean isServerScratch(String name) {
        return name.matches(".*-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    }

    /** System properties come first in the SDK's chain, which reads them anew for each request. */
    @Test
    void readsUseTheChainsRenewedCredentials() throws IOException {
        int count = 600_000;
        System.setProperty("aws.accessKeyId", Service.USER);
        System.setProperty("aws.secretAccessKey", Service.SECRET);
        System.setProperty("aws.sessionToken", "first");
        try (FaultyProxy gate = new FaultyProxy(server.port());
                Session session = Session.create(SessionOptions.defaults()
                        .withProperty("s3.endpoint", "http://127.0.0.1:" + gate.port())
                        .withProperty("s3.region", "us-east-1"));
                ArrowReader rows = Longs.reader(
                        Longs.batch(session.allocator(), count, S3ServerContract::noise, "x"), session.allocator())) {
            Table table = session.createTable(location(), rows, TableOptions.defaults(), WriteOptions.defaults());
            for (String token : List.of("first", "second")) {
                System.setProperty("aws.sessionToken", token);
                gate.seen.clear();
                assertThat(table.latest()
                                .scan()
                                .where("x = " + noise(count - 1))
                                .count())
                        .isEqualTo(1);
                assertThat(gate.seen)
                        .extracting(sent -> sent.header("x-amz-security-token"))
                        .containsOnly(token);
            }
        } finally {
            List.of("aws.accessKeyId", "aws.secretAccessKey", "aws.sessionToken")
                    .forEach(System::clearProperty);
        }
    }
}
