package dev.sarissa.s3;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.IoUtils;

/** Sends a local file in parts, several at a time, each streamed from the disk. */
record Upload(S3Client client, String bucket, String key, Path file) {
    static final long PART_BYTES_MIN = 8 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(Upload.class);
    private static final int PARTS_MAX = 10_000;
    private static final int PARTS_AT_ONCE = 4;

    void run() throws IOException {
        long size = Files.size(file);
        if (size <= PART_BYTES_MIN) {
            String md5 = ContentMd5.of(bucket, file, 0, size);
            client.putObject(put -> put.bucket(bucket).key(key).contentMD5(md5), RequestBody.fromFile(file));
            return;
        }
        String id = client.createMultipartUpload(create -> create.bucket(bucket).key(key))
                .uploadId();
        try {
            complete(id, sendParts(id, size), size);
        } catch (RuntimeException e) {
            abort(client, bucket, key, id);
            throw e;
        }
    }

    /** After a failure no further part starts. Those under way end first, so that none outlives the abort. */
    private List<CompletedPart> sendParts(String id, long size) {
        long partBytes = Math.max(PART_BYTES_MIN, size / PARTS_MAX + 1);
        CompletedPart[] parts = new CompletedPart[(int) ((size + partBytes - 1) / partBytes)];
        AtomicInteger next = new AtomicInteger();
        Runnable sender = () -> {
            try {
                for (int index = next.getAndIncrement(); index < parts.length; index = next.getAndIncrement()) {
                    long offset = index * partBytes;
                    parts[index] = sendPart(id, index + 1, offset, Math.min(partBytes, size - offset));
                }
            } finally {
                next.set(parts.length);
            }
        };
        Executor threads = task -> new Thread(task, "sarissa-upload").start();
        try {
            CompletableFuture.allOf(Stream.generate(() -> CompletableFuture.runAsync(sender, threads))
                            .limit(PARTS_AT_ONCE)
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
        return List.of(parts);
    }

    /** The SDK opens a body anew to sign it and for each attempt, and reads no further than its length. */
    private CompletedPart sendPart(String id, int number, long offset, long length) {
        List<InputStream> opened = new ArrayList<>();
        ContentStreamProvider content = () -> {
            try {
                InputStream part =
                        Channels.newInputStream(FileChannel.open(file).position(offset));
                opened.add(part);
                return part;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        try {
            String md5 = ContentMd5.of(bucket, file, offset, length);
            String tag = client.uploadPart(
                            part -> part.bucket(bucket)
                                    .key(key)
                                    .uploadId(id)
                                    .partNumber(number)
                                    .contentMD5(md5),
                            RequestBody.fromContentProvider(content, length, "application/octet-stream"))
                    .eTag();
            return CompletedPart.builder().partNumber(number).eTag(tag).build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            opened.forEach(part -> IoUtils.closeQuietlyV2(part, null));
        }
    }

    private void complete(String id, List<CompletedPart> parts, long size) {
        try {
            client.completeMultipartUpload(complete ->
                    complete.bucket(bucket).key(key).uploadId(id).multipartUpload(upload -> upload.parts(parts)));
        } catch (S3Exception e) {
            // An earlier attempt whose reply was lost has ended the upload. Nothing else writes this key.
            if (!S3Errors.code(e).equals("NoSuchUpload")
                    || client.headObject(head -> head.bucket(bucket).key(key)).contentLength() != size) {
                throw e;
            }
        }
    }

    static void abort(S3Client client, String bucket, String key, String id) {
        try {
            client.abortMultipartUpload(abort -> abort.bucket(bucket).key(key).uploadId(id));
        } catch (SdkException e) {
            LOG.debug("Left the upload of {} for cleanup: {}", key, e.getClass().getSimpleName());
        }
    }
}
