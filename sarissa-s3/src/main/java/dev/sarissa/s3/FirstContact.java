package dev.sarissa.s3;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.core.exception.NonRetryableException;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;

/**
 * Gives up early on an endpoint that has never answered, since it is more likely wrong than slow. One that has answered
 * gets the usual timeouts and retries.
 */
final class FirstContact implements SdkHttpClient {
    /** The slowest upload that is waited for. */
    private static final long BYTES_PER_MILLI = 128;

    private final SdkHttpClient http;
    private final Duration patience;
    private volatile boolean answered;

    FirstContact(SdkHttpClient http, Duration patience) {
        this.http = http;
        this.patience = patience;
    }

    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
        ExecutableHttpRequest prepared = http.prepareRequest(request);
        if (answered) {
            return prepared;
        }
        long bytes = request.httpRequest()
                .firstMatchingHeader("Content-Length")
                .map(Long::parseLong)
                .orElse(0L);
        return new ExecutableHttpRequest() {
            @Override
            public HttpExecuteResponse call() throws IOException {
                return callWithin(prepared, patience.toMillis() + bytes / BYTES_PER_MILLI);
            }

            @Override
            public void abort() {
                prepared.abort();
            }
        };
    }

    private HttpExecuteResponse callWithin(ExecutableHttpRequest request, long millis) throws IOException {
        CompletableFuture<Boolean> late =
                new CompletableFuture<Boolean>().completeOnTimeout(true, millis, TimeUnit.MILLISECONDS);
        CompletableFuture<Boolean> aborted = late.thenApply(isLate -> {
            if (isLate && !answered) {
                request.abort();
                return true;
            }
            return false;
        });
        try {
            HttpExecuteResponse response = request.call();
            answered = true;
            return response;
        } catch (IOException e) {
            if (late.isDone() && aborted.join()) {
                // With the abort as its cause, the SDK would try again.
                throw NonRetryableException.create("it was silent for %d s".formatted(millis / 1000));
            }
            throw e;
        } finally {
            late.complete(false);
        }
    }

    @Override
    public String clientName() {
        return http.clientName();
    }

    @Override
    public void close() {
        http.close();
    }
}
