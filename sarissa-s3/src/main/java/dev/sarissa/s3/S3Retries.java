package dev.sarissa.s3;

import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import javax.xml.stream.XMLStreamException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.retries.api.AcquireInitialTokenRequest;
import software.amazon.awssdk.retries.api.AcquireInitialTokenResponse;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RecordSuccessRequest;
import software.amazon.awssdk.retries.api.RecordSuccessResponse;
import software.amazon.awssdk.retries.api.RefreshRetryTokenRequest;
import software.amazon.awssdk.retries.api.RefreshRetryTokenResponse;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.retries.api.RetryToken;
import software.amazon.awssdk.retries.api.TokenAcquisitionFailedException;

/**
 * The retry policy of every request. It is the SDK's standard one, with two budgets in place of its one: a server that
 * throttles is there and is waited for, while any other fault is given up in seconds.
 */
final class S3Retries implements RetryStrategy {
    private static final int FAULTS_MAX = 6;
    private static final int THROTTLES_MAX = 20;
    private static final Duration PAUSE_MAX = Duration.ofSeconds(10);

    /** The pauses come to between 0.8 and 1.6 seconds. */
    private static final RetryStrategy FAULTS = standard(FAULTS_MAX, Duration.ofMillis(50));

    /** The pauses come to between 66 and 133 seconds. */
    private static final RetryStrategy THROTTLES = standard(THROTTLES_MAX, Duration.ofMillis(100));

    private final UnaryOperator<Duration> pauses;
    private final Predicate<Throwable> allowed;

    /** What one request has spent of each budget. */
    private record Spent(RetryToken faults, RetryToken throttles) implements RetryToken {}

    /** @param pauses is given each pause, and returns the one to make, so that a test need not wait */
    S3Retries(UnaryOperator<Duration> pauses) {
        this(pauses, failure -> true);
    }

    private S3Retries(UnaryOperator<Duration> pauses, Predicate<Throwable> allowed) {
        this.pauses = pauses;
        this.allowed = allowed;
    }

    private static RetryStrategy standard(int attemptsMax, Duration firstPause) {
        BackoffStrategy backoff = BackoffStrategy.exponentialDelayHalfJitter(firstPause, PAUSE_MAX);
        return AwsRetryStrategy.standardRetryStrategy().toBuilder()
                .maxAttempts(attemptsMax)
                .backoffStrategy(backoff)
                .throttlingBackoffStrategy(backoff)
                .retryOnException(S3Retries::alsoPasses)
                .circuitBreakerEnabled(false)
                .build();
    }

    /** The SDK would give up on a race of conditional puts, and on a body that was damaged or cut on its way. */
    private static boolean alsoPasses(Throwable failure) {
        return failure instanceof AwsServiceException reply
                ? reply.statusCode() == 409 || S3Errors.code(reply).equals("BadDigest")
                : S3Errors.causes(failure).anyMatch(XMLStreamException.class::isInstance);
    }

    /** The same policy for a request that is shown each of its failures, and can forbid another attempt. */
    S3Retries onlyIf(Predicate<Throwable> allowed) {
        return new S3Retries(pauses, allowed);
    }

    /** The budgets of a request whose failures the SDK does not see. */
    Attempts begin() {
        return new Attempts();
    }

    final class Attempts {
        private RetryToken token = acquireInitialToken(AcquireInitialTokenRequest.create("sarissa"))
                .token();

        /** Waits before the next attempt. Returns false if there is to be none, or the thread was interrupted. */
        boolean pauseAfter(Throwable failure) {
            try {
                RefreshRetryTokenResponse next = refreshRetryToken(RefreshRetryTokenRequest.builder()
                        .token(token)
                        .failure(failure)
                        .build());
                token = next.token();
                Thread.sleep(next.delay().toMillis());
                return true;
            } catch (TokenAcquisitionFailedException e) {
                return false;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }
    }

    @Override
    public AcquireInitialTokenResponse acquireInitialToken(AcquireInitialTokenRequest request) {
        Spent nothing = new Spent(
                FAULTS.acquireInitialToken(request).token(),
                THROTTLES.acquireInitialToken(request).token());
        return AcquireInitialTokenResponse.create(nothing, Duration.ZERO);
    }

    @Override
    public RefreshRetryTokenResponse refreshRetryToken(RefreshRetryTokenRequest request) {
        Spent spent = (Spent) request.token();
        if (!allowed.test(request.failure())) {
            throw new TokenAcquisitionFailedException("The request is not to be sent again.", spent, request.failure());
        }
        boolean throttled = S3Errors.isThrottling(request.failure());
        RefreshRetryTokenResponse next = (throttled ? THROTTLES : FAULTS)
                .refreshRetryToken(request.toBuilder()
                        .token(throttled ? spent.throttles() : spent.faults())
                        .build());
        // The SDK obeys a Retry-After of any length.
        Duration pause = next.delay().compareTo(PAUSE_MAX) > 0 ? PAUSE_MAX : next.delay();
        return RefreshRetryTokenResponse.create(
                throttled ? new Spent(spent.faults(), next.token()) : new Spent(next.token(), spent.throttles()),
                pauses.apply(pause));
    }

    @Override
    public RecordSuccessResponse recordSuccess(RecordSuccessRequest request) {
        return RecordSuccessResponse.create(request.token());
    }

    @Override
    public int maxAttempts() {
        return FAULTS_MAX + THROTTLES_MAX - 1;
    }

    @Override
    public boolean useClientDefaults() {
        return false;
    }

    @Override
    public Builder<?, ?> toBuilder() {
        throw new UnsupportedOperationException("The policy takes no further defaults.");
    }
}
