package dev.sarissa.s3;

import dev.sarissa.StorageException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.apache.http.conn.ConnectTimeoutException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Says why a request failed, and what to do about it. */
final class S3Errors {
    private S3Errors() {}

    /** S3's name for an error, or nothing if the reply had no body. */
    static String code(AwsServiceException failure) {
        return failure.awsErrorDetails() == null
                ? ""
                : Objects.requireNonNullElse(failure.awsErrorDetails().errorCode(), "");
    }

    /** Whether the server asks for fewer requests. A reply to HEAD has no body, so its status has to tell. */
    static boolean isThrottling(Throwable failure) {
        return failure instanceof AwsServiceException reply
                && (reply.statusCode() == 503 || reply.isThrottlingException());
    }

    /** Whether a request failed before any of it left this machine. */
    static boolean neverSent(Throwable failure) {
        return causes(failure)
                .anyMatch(cause -> cause instanceof ConnectException
                        || cause instanceof ConnectTimeoutException
                        || cause instanceof NoRouteToHostException
                        || cause instanceof UnknownHostException
                        || cause instanceof SSLHandshakeException);
    }

    /** Some servers echo a request's credentials, so a cause that holds a secret is left out. */
    static StorageException cannot(S3Service service, String action, String object, Exception cause) {
        String reason = explain(service.settings(), cause);
        boolean clean = true;
        for (String secret : service.secrets()) {
            reason = reason.replace(secret, "***");
            clean &= causes(cause)
                    .flatMap(link -> Stream.concat(Stream.of(link), Stream.of(link.getSuppressed())))
                    .noneMatch(link -> link.toString().contains(secret));
        }
        return new StorageException("Cannot %s %s: %s".formatted(action, object, reason), clean ? cause : null);
    }

    private static String explain(S3Settings settings, Exception failure) {
        if (!(failure instanceof AwsServiceException reply)) {
            Throwable root = causes(failure).reduce((outer, inner) -> inner).orElseThrow();
            String reason = root instanceof UnknownHostException ? "its host is unknown" : root.getMessage();
            return neverSent(failure)
                    ? "cannot reach %s (%s). Check the endpoint (AWS_ENDPOINT_URL) and the network."
                            .formatted(settings.server(), reason)
                    : "%s did not answer (%s). Check the endpoint (AWS_ENDPOINT_URL), or try again."
                            .formatted(settings.server(), reason);
        }
        String code = code(reply);
        if (isThrottling(reply)) {
            return "the server keeps throttling requests (%s). Try again later, or with fewer workers."
                    .formatted((reply.statusCode() + " " + code).strip());
        }
        String region =
                reply.awsErrorDetails() == null || reply.awsErrorDetails().sdkHttpResponse() == null
                        ? settings.region()
                        : reply.awsErrorDetails()
                                .sdkHttpResponse()
                                .firstMatchingHeader("x-amz-bucket-region")
                                .orElse(settings.region());
        if (!region.equals(settings.region())) {
            return "the bucket is in %s, not %s. Set AWS_REGION=%s.".formatted(region, settings.region(), region);
        }
        return switch (code) {
            case "NoSuchBucket" ->
                "the bucket does not exist at %s. Check its name, or create it.".formatted(settings.server());
            case "NoSuchKey" -> "it does not exist.";
            case "InvalidAccessKeyId" ->
                "%s does not know the access key. Check the credentials.".formatted(settings.server());
            case "SignatureDoesNotMatch" -> "the secret key does not match the access key. Check the credentials.";
            case "ExpiredToken", "InvalidToken" ->
                "the session token is invalid or has expired. Renew the credentials.";
            case "AccessDenied" -> "access is denied. Check the credentials and the bucket's policy.";
            case "RequestTimeTooSkewed" -> "this machine's clock is too far from the server's. Set it.";
            default ->
                "%s answered %d%s."
                        .formatted(
                                settings.server(),
                                reply.statusCode(),
                                code.isEmpty()
                                        ? ". Check that the endpoint is an S3 server"
                                        : " %s (%s)"
                                                .formatted(
                                                        code,
                                                        reply.awsErrorDetails().errorMessage()));
        };
    }

    static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }
}
