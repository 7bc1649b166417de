package dev.sarissa.s3;

import dev.sarissa.StorageException;
import software.amazon.awssdk.core.SdkPlugin;
import software.amazon.awssdk.core.SdkServiceClientConfiguration;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Follows the sends of one conditional put, since the last reply does not tell whether the object was created:
 *
 * <ol>
 *   <li>A gateway passes the first send on, and answers 503.
 *   <li>The credentials expire, and the second send is refused with 403.
 *   <li>The first send creates the object.
 * </ol>
 */
final class SendWatch implements SdkPlugin {
    private final S3Retries retries;
    private boolean inDoubt;

    SendWatch(S3Retries retries) {
        this.retries = retries;
    }

    @Override
    public void configureClient(SdkServiceClientConfiguration.Builder client) {
        client.overrideConfiguration(client.overrideConfiguration().toBuilder()
                .retryStrategy(retries.onlyIf(this::mayResendAfter))
                .build());
    }

    /** The caller sends again after a lost reply. Doing so here too would multiply the waits. */
    private boolean mayResendAfter(Throwable failure) {
        boolean unclear = isUnclear(failure);
        inDoubt |= unclear;
        return !unclear || S3Errors.isThrottling(failure);
    }

    /** Whether any send may have had its effect, or may yet. The policy is not shown every last failure. */
    boolean isInDoubtAfter(Throwable last) {
        return inDoubt || isUnclear(last);
    }

    private static boolean isUnclear(Throwable failure) {
        if (failure instanceof S3Exception reply) {
            int status = reply.statusCode();
            return status < 300 || (status >= 500 && status != 501);
        }
        // Only the search for credentials throws a StorageException, and it precedes the send.
        return !(failure instanceof StorageException) && !S3Errors.neverSent(failure);
    }
}
