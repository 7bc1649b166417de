package dev.sarissa.s3;

import dev.sarissa.StorageException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** One session's connections to S3. */
final class S3Service implements AutoCloseable {
    private static final int CONNECTIONS_MAX = 256;
    private static final int ATTEMPTS_MAX = 6;
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(8);

    private final S3Settings settings;
    private final SdkHttpClient http;
    private final S3Client client;
    private final Set<String> bucketsSeen = ConcurrentHashMap.newKeySet();
    private @Nullable S3Client singleShot;
    private volatile @Nullable AwsCredentials lastCredentials;

    S3Service(S3Settings settings) {
        this(settings, FIRST_ANSWER);
    }

    @SuppressWarnings("deprecation") // The newer Apache client clashes with the version that Lance brings.
    S3Service(S3Settings settings, Duration firstAnswer) {
        this.settings = settings;
        SdkHttpClient apache = ApacheHttpClient.builder()
                .maxConnections(CONNECTIONS_MAX)
                .connectionTimeout(Duration.ofMillis(1500))
                .connectionAcquisitionTimeout(Duration.ofMinutes(2))
                .connectionMaxIdleTime(Duration.ofSeconds(5))
                .expectContinueEnabled(false)
                .build();
        http = new FirstContact(apache, firstAnswer);
        client = build(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                .maxAttempts(ATTEMPTS_MAX)
                .backoffStrategy(BackoffStrategy.exponentialDelay(Duration.ofMillis(25), Duration.ofMillis(400)))
                .throttlingBackoffStrategy(
                        BackoffStrategy.exponentialDelayHalfJitter(Duration.ofMillis(250), Duration.ofSeconds(8)))
                .circuitBreakerEnabled(false)
                .build());
    }

    private S3Client build(RetryStrategy retries) {
        // Many servers do not take trailing checksums. TLS, or else the signature, covers each body.
        S3ClientBuilder builder = S3Client.builder()
                .httpClient(http)
                .region(Region.of(settings.region()))
                .credentialsProvider(this::credentials)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(
                        s3 -> s3.chunkedEncodingEnabled(false).pathStyleAccessEnabled(settings.pathStyle()))
                .overrideConfiguration(configuration -> configuration.retryStrategy(retries));
        if (settings.endpoint() != null) {
            builder.endpointOverride(settings.endpoint()).addPlugin(LegacyMd5Plugin.create());
        }
        return builder.build();
    }

    S3Settings settings() {
        return settings;
    }

    /** Sends a request again after a passing fault. */
    S3Client client() {
        return client;
    }

    /** Sends each request once, so that the caller knows whether a refused one can have had an effect. */
    synchronized S3Client singleShot() {
        if (singleShot == null) {
            singleShot = build(AwsRetryStrategy.doNotRetry());
        }
        return singleShot;
    }

    /** The buckets that are known to exist. */
    Set<String> bucketsSeen() {
        return bucketsSeen;
    }

    AwsCredentials credentials() {
        try {
            AwsCredentials credentials = settings.credentials().resolveCredentials();
            lastCredentials = credentials;
            return credentials;
        } catch (SdkException e) {
            throw new StorageException(
                    "Found no credentials for %s. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or renew your sign-in."
                            .formatted(settings.server()),
                    e);
        }
    }

    /** The values that no message may hold. */
    List<String> secrets() {
        AwsCredentials credentials = lastCredentials;
        return credentials == null ? List.of() : secrets(credentials);
    }

    private static List<String> secrets(AwsCredentials credentials) {
        return credentials instanceof AwsSessionCredentials session
                ? List.of(session.sessionToken(), session.secretAccessKey())
                : List.of(credentials.secretAccessKey());
    }

    @Override
    public synchronized void close() {
        client.close();
        if (singleShot != null) {
            singleShot.close();
        }
        http.close();
        if (settings.credentials() instanceof SdkAutoCloseable provider) {
            provider.close();
        }
    }
}
