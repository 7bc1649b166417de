package dev.sarissa.s3;

import dev.sarissa.StorageException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** One session's connections to S3. */
final class S3Service implements AutoCloseable {
    private static final int CONNECTIONS_MAX = 256;
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(8);

    private final S3Settings settings;
    private final S3Retries retries;
    private final SdkHttpClient http;
    private final S3Client client;
    private final Set<String> bucketsSeen = ConcurrentHashMap.newKeySet();
    private volatile @Nullable AwsCredentials lastCredentials;

    S3Service(S3Settings settings) {
        this(settings, FIRST_ANSWER, new S3Retries(UnaryOperator.identity()));
    }

    @SuppressWarnings("deprecation") // The newer Apache client clashes with the version that Lance brings.
    S3Service(S3Settings settings, Duration firstAnswer, S3Retries retries) {
        this.settings = settings;
        this.retries = retries;
        SdkHttpClient apache = ApacheHttpClient.builder()
                .maxConnections(CONNECTIONS_MAX)
                .connectionTimeout(Duration.ofMillis(1500))
                .connectionAcquisitionTimeout(Duration.ofMinutes(2))
                .connectionMaxIdleTime(Duration.ofSeconds(5))
                .expectContinueEnabled(false)
                .build();
        http = new FirstContact(apache, firstAnswer);
        client = build();
    }

    private S3Client build() {
        // Many servers do not take trailing checksums. A put carries its MD5 in a header instead.
        S3ClientBuilder builder = S3Client.builder()
                .httpClient(http)
                .region(Region.of(settings.region()))
                .credentialsProvider(this::credentials)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(
                        s3 -> s3.chunkedEncodingEnabled(false).pathStyleAccessEnabled(settings.pathStyle()))
                .overrideConfiguration(configuration ->
                        configuration.retryStrategy(retries).addExecutionInterceptor(new WholeReplies()));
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

    S3Retries retries() {
        return retries;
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
    public void close() {
        client.close();
        http.close();
        if (settings.credentials() instanceof SdkAutoCloseable provider) {
            provider.close();
        }
    }
}
