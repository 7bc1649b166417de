package dev.sarissa.s3;

import static java.nio.file.StandardOpenOption.READ;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * The checksum header of a put, without which a bucket with Object Lock retention refuses it. MD5 is the one that every
 * server knows. It is null for AWS's directory buckets, which take no MD5 and have no retention.
 */
final class ContentMd5 {
    private static final int WINDOW_BYTES = 128 << 10;

    private ContentMd5() {}

    static @Nullable String of(String bucket, byte[] content) {
        return isDirectoryBucket(bucket) ? null : Base64.getEncoder().encodeToString(md5().digest(content));
    }

    static @Nullable String of(String bucket, Path file, long offset, long length) throws IOException {
        if (isDirectoryBucket(bucket)) {
            return null;
        }
        MessageDigest digest = md5();
        ByteBuffer window = ByteBuffer.allocate(WINDOW_BYTES);
        try (FileChannel channel = FileChannel.open(file, READ)) {
            for (long done = 0; done < length; done += window.limit()) {
                window.clear().limit((int) Math.min(WINDOW_BYTES, length - done));
                if (channel.read(window, offset + done) < 0) {
                    throw new EOFException(file + " ends before byte " + (offset + length));
                }
                digest.update(window.flip());
            }
        }
        return Base64.getEncoder().encodeToString(digest.digest());
    }

    private static boolean isDirectoryBucket(String bucket) {
        return bucket.endsWith("--x-s3") || bucket.endsWith("--xa-s3");
    }

    private static MessageDigest md5() {
        try {
            return MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("This Java runtime has no MD5, which puts to S3 need.", e);
        }
    }
}
