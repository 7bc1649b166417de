package dev.sarissa.s3;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** Makes a reply that was cut short a passing fault. The SDK would take it for a malformed one, or for an empty one. */
final class WholeReplies implements ExecutionInterceptor {
    /** An object's content is streamed, and its reader reports a cut. */
    @Override
    public Optional<InputStream> modifyHttpResponseContent(
            Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
        if (context.request() instanceof GetObjectRequest
                && context.httpResponse().isSuccessful()) {
            return context.responseBody();
        }
        return context.responseBody().map(body -> {
            try (body) {
                return new ByteArrayInputStream(body.readAllBytes());
            } catch (IOException e) {
                throw RetryableException.create("Failed to read response.", e);
            }
        });
    }

    /** A reply that states no length can end before its body with no error. Cleanup must not see an empty directory. */
    @Override
    public void afterUnmarshalling(Context.AfterUnmarshalling context, ExecutionAttributes attributes) {
        if (context.response() instanceof ListObjectsV2Response page) {
            boolean blank = page.name() == null && page.isTruncated() == null && !page.hasContents();
            String next = page.nextContinuationToken();
            if (blank || (Boolean.TRUE.equals(page.isTruncated()) && (next == null || next.isEmpty()))) {
                throw RetryableException.create("its listing was incomplete");
            }
        }
    }
}
