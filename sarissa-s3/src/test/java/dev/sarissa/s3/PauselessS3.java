package dev.sarissa.s3;

import dev.sarissa.SessionOptions;
import dev.sarissa.spi.ObjectStore;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import software.amazon.awssdk.services.s3.S3Client;

/** S3 on loopback under the real retry policy, whose pauses are added up and not made. */
final class PauselessS3 implements AutoCloseable {
    private final AtomicLong millis = new AtomicLong();
    private final S3Service service;

    PauselessS3(int port) {
        this(S3ServerContract.options(port));
    }

    PauselessS3(SessionOptions options) {
        service = new S3Service(
                S3Settings.of(options.properties(), Map.of()), Duration.ofSeconds(30), new S3Retries(pause -> {
                    millis.addAndGet(pause.toMillis());
                    return Duration.ZERO;
                }));
    }

    S3Client client() {
        return service.client();
    }

    /** A new, empty store. */
    ObjectStore open(String bucket) {
        String prefix = UUID.randomUUID().toString();
        return new S3Store(service, "s3://" + bucket + "/" + prefix, bucket, prefix + "/");
    }

    /** The sum of the pauses since the last call. */
    Duration paused() {
        return Duration.ofMillis(millis.getAndSet(0));
    }

    @Override
    public void close() {
        service.close();
    }
}
