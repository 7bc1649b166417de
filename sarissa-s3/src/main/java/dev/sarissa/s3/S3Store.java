package dev.sarissa.s3;

import dev.sarissa.StorageException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.spi.ListedName;
import dev.sarissa.spi.ObjectPaths;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** The objects under one prefix of a bucket. */
record S3Store(S3Service service, String location, String bucket, String prefix) implements ObjectStore {
    private static final Logger LOG = LoggerFactory.getLogger(S3Store.class);
    private static final int KEYS_PER_DELETE = 1000;
    private static final int STAGE_BYTES = 128 << 10;

    /** The codes in a bulk delete's reply that stand for a passing fault, with the status that each would have alone. */
    private static final Map<String, Integer> PASSING_STATUSES =
            Map.of("InternalError", 500, "SlowDown", 503, "ServiceUnavailable", 503);

    @Override
    public boolean isDistant() {
        return true;
    }

    @Override
    public Optional<byte[]> read(String path) {
        return get(path, null, new byte[0], (length, in) -> {
            // The SDK's own way copies a body several times as its array grows.
            return length == null
                    ? in.readAllBytes()
                    : fill(ByteBuffer.allocate(Math.toIntExact(length)), in).array();
        });
    }

    @Override
    public byte[] read(String path, long offset, int length) {
        ByteBuffer content = ByteBuffer.allocate(length);
        read(path, offset, content);
        return content.array();
    }

    @Override
    public void read(String path, long offset, ByteBuffer into) {
        int wanted = into.remaining();
        boolean filled = get(
                        path, "bytes=" + offset + "-" + (offset + Math.max(1, wanted) - 1), false, (length, in) -> {
                            if (length != null && length != wanted) {
                                return false;
                            }
                            fill(into.duplicate(), in);
                            return in.read() < 0;
                        })
                .orElseThrow(
                        () -> new StorageException("Cannot read %s/%s: it does not exist.".formatted(location, path)));
        if (wanted > 0 && !filled) {
            throw new StorageException(
                    "Cannot read %s/%s: it ends before byte %s.".formatted(location, path, offset + wanted));
        }
        into.position(into.limit());
    }

    /** Reads a reply's body. If it throws, as for one that is cut short, it is called again with a new reply. */
    private interface Body<T> {
        T read(@Nullable Long length, InputStream in) throws IOException;
    }

    /** Gives nothing if the object is absent, and {@code pastEnd} if the range begins after it. */
    private <T> Optional<T> get(String path, @Nullable String range, T pastEnd, Body<T> body) {
        String key = key(path);
        Optional<T> content;
        try {
            content = Optional.of(service.client()
                    .getObject(get -> get.bucket(bucket).key(key).range(range), (reply, in) -> {
                        try {
                            return body.read(reply.contentLength(), in);
                        } catch (IOException e) {
                            throw RetryableException.create("Failed to read response.", e);
                        }
                    }));
        } catch (SdkException e) {
            String code = e instanceof S3Exception reply ? S3Errors.code(reply) : "";
            if (!code.equals("NoSuchKey") && !code.equals("InvalidRange")) {
                throw cannot("read", path, e);
            }
            content = code.equals("NoSuchKey") ? Optional.empty() : Optional.of(pastEnd);
        }
        service.bucketsSeen().add(bucket);
        return content;
    }

    /** A stream fills only arrays. The JDK's channel over one would ask the socket for 8 KiB at a time. */
    private static ByteBuffer fill(ByteBuffer into, InputStream in) throws IOException {
        DataInputStream data = new DataInputStream(in);
        byte[] stage = new byte[Math.min(into.remaining(), STAGE_BYTES)];
        while (into.hasRemaining()) {
            int length = Math.min(stage.length, into.remaining());
            data.readFully(stage, 0, length);
            into.put(stage, 0, length);
        }
        return into;
    }

    @Override
    public OptionalLong size(String path) {
        String key = key(path);
        try {
            return OptionalLong.of(service.client()
                    .headObject(head -> head.bucket(bucket).key(key))
                    .contentLength());
        } catch (S3Exception e) {
            if (e.statusCode() < 500
                    && !S3Errors.isThrottling(e)
                    && (e.statusCode() != 404 || !service.bucketsSeen().contains(bucket))) {
                // A reply to HEAD has no body, and so does not say what is wrong.
                get(path, "bytes=0-0", true, (length, in) -> true);
            }
            if (e.statusCode() == 404) {
                return OptionalLong.empty();
            }
            throw cannot("read", path, e);
        } catch (SdkException e) {
            throw cannot("read", path, e);
        }
    }

    @Override
    public void put(String path, byte[] content) {
        String key = key(path);
        try {
            service.client()
                    .putObject(
                            put -> put.bucket(bucket).key(key).contentMD5(ContentMd5.of(bucket, content)),
                            RequestBody.fromBytes(content));
        } catch (SdkException e) {
            throw cannot("write", path, e);
        }
    }

    @Override
    public PutResult putIfAbsent(String path, byte[] content) {
        String key = key(path);
        String md5 = ContentMd5.of(bucket, content);
        SendWatch sends = new SendWatch(service.retries());
        try {
            service.client()
                    .putObject(
                            put -> put.bucket(bucket)
                                    .key(key)
                                    .ifNoneMatch("*")
                                    .contentMD5(md5)
                                    .overrideConfiguration(request -> request.addPlugin(sends)),
                            RequestBody.fromBytes(content));
            return PutResult.CREATED;
        } catch (RuntimeException e) {
            int status = e instanceof S3Exception reply ? reply.statusCode() : 0;
            if (status == 412) {
                return PutResult.EXISTS;
            }
            StorageException failure = e instanceof StorageException own ? own : cannot("write", path, e);
            if (sends.isInDoubtAfter(e)) {
                if (S3Errors.isThrottling(e)) {
                    LOG.warn("{}", failure.getMessage()); // The result cannot carry the reason for so long a wait.
                }
                LOG.debug("A conditional put had no clear answer.", failure);
                return PutResult.UNKNOWN;
            }
            if (status == 501) {
                throw new UnsupportedFeatureException(
                        "The store at %s has no conditional put. Give the table a coordinator.".formatted(location));
            }
            throw failure;
        }
    }

    @Override
    public Stream<String> list(String directory) {
        return listWithSizes(directory).map(ListedName::name);
    }

    @Override
    public Stream<ListedName> listWithSizes(String directory) {
        String start = prefix + ObjectPaths.prefix(directory);
        Iterator<ListObjectsV2Response> pages = service.client()
                .listObjectsV2Paginator(
                        list -> list.bucket(bucket).prefix(start).delimiter("/"))
                .iterator();
        Supplier<@Nullable ListObjectsV2Response> next = () -> {
            try {
                return pages.hasNext() ? pages.next() : null;
            } catch (SdkException e) {
                throw cannot("list", directory, e);
            }
        };
        return Stream.generate(next)
                .takeWhile(Objects::nonNull)
                .flatMap(page -> Stream.concat(
                        page.contents().stream().map(object -> entry(start, object.key(), object.size())),
                        page.commonPrefixes().stream().map(folder -> entry(start, folder.prefix(), null))))
                .filter(entry -> !entry.name().isEmpty()); // Consoles mark a folder with an object of its name.
    }

    private static ListedName entry(String start, String key, @Nullable Long size) {
        return new ListedName(
                key.substring(start.length()), size == null ? OptionalLong.empty() : OptionalLong.of(size));
    }

    @Override
    public void delete(Collection<String> paths) {
        List<String> keys = paths.stream().map(this::key).toList();
        for (int start = 0; start < keys.size(); start += KEYS_PER_DELETE) {
            List<String> batch = keys.subList(start, Math.min(keys.size(), start + KEYS_PER_DELETE));
            try {
                deleteKeys(batch);
            } catch (SdkException e) {
                throw cannot("delete", batch.get(0).substring(prefix.length()), e);
            }
        }
    }

    /** A bulk delete answers for each key, in a reply that the SDK takes for a success. Only failed keys are sent again. */
    private void deleteKeys(List<String> keys) {
        if (keys.size() == 1) {
            service.client().deleteObject(delete -> delete.bucket(bucket).key(keys.get(0)));
            return;
        }
        List<String> left = keys;
        S3Retries.Attempts attempts = service.retries().begin();
        while (!left.isEmpty()) {
            List<ObjectIdentifier> objects = left.stream()
                    .map(key -> ObjectIdentifier.builder().key(key).build())
                    .toList();
            List<S3Error> errors = service
                    .client()
                    .deleteObjects(request -> request.bucket(bucket)
                            .delete(delete -> delete.objects(objects).quiet(true)))
                    .errors()
                    .stream()
                    .filter(error -> !"NoSuchKey".equals(error.code()))
                    .toList();
            // An error that will not pass decides, and is the one to report.
            S3Error worst = errors.stream()
                    .min(Comparator.comparingInt(S3Store::status))
                    .orElse(null);
            if (worst != null && !attempts.pauseAfter(asFailure(worst))) {
                throw new StorageException(
                        "Cannot delete %d of %d objects, such as s3://%s/%s: %s%s. The others are deleted."
                                .formatted(
                                        errors.size(),
                                        keys.size(),
                                        bucket,
                                        worst.key(),
                                        worst.code(),
                                        status(worst) == 503 ? ", as the server keeps throttling requests" : ""));
            }
            left = errors.stream().map(S3Error::key).toList();
        }
    }

    private static Throwable asFailure(S3Error error) {
        return S3Exception.builder()
                .statusCode(status(error))
                .awsErrorDetails(
                        AwsErrorDetails.builder().errorCode(error.code()).build())
                .build();
    }

    private static int status(S3Error error) {
        return PASSING_STATUSES.getOrDefault(String.valueOf(error.code()), 400);
    }

    /** A suspended versioning keeps the versions from before, and Object Lock implies versioning. If it is not known, a listing decides. */
    @Override
    public boolean keepsOldVersions() {
        try {
            return service.client()
                            .getBucketVersioning(get -> get.bucket(bucket))
                            .status()
                    != null;
        } catch (SdkException e) {
            LOG.debug("The bucket may have versioning.", cannot("ask about the versioning of", "", e));
            return !isNotImplemented(e);
        }
    }

    /** Delete markers hold nothing, and are listed apart. */
    @Override
    public OptionalLong oldVersionBytes(String directory) {
        String start = prefix + ObjectPaths.prefix(directory);
        try {
            return service
                    .client()
                    .listObjectVersionsPaginator(list -> list.bucket(bucket).prefix(start))
                    .versions()
                    .stream()
                    .filter(version -> !Boolean.TRUE.equals(version.isLatest()))
                    .mapToLong(version -> Objects.requireNonNullElse(version.size(), 0L))
                    .reduce(Long::sum);
        } catch (SdkException e) {
            if (isNotImplemented(e)) {
                return OptionalLong.empty();
            }
            throw cannot("list old versions, which takes the permission ListBucketVersions, in", directory, e);
        }
    }

    private static boolean isNotImplemented(SdkException failure) {
        return failure instanceof S3Exception reply && reply.statusCode() == 501;
    }

    /** Abandoned multipart uploads are billed until they are aborted. A role that may not list them leaves them. */
    @Override
    public void tidy(String directory, long cutoffMillis, Predicate<String> needed) {
        String start = prefix + ObjectPaths.prefix(directory);
        try {
            for (MultipartUpload upload : service.client()
                    .listMultipartUploadsPaginator(list -> list.bucket(bucket).prefix(start))
                    .uploads()) {
                if (upload.key().startsWith(start)
                        && upload.initiated().toEpochMilli() < cutoffMillis
                        && !needed.test(upload.key().substring(prefix.length()))) {
                    Upload.abort(service.client(), bucket, upload.key(), upload.uploadId());
                }
            }
        } catch (SdkException e) {
            LOG.debug("Left unfinished uploads behind.", cannot("list the uploads in", directory, e));
        }
    }

    @Override
    public void upload(String path, Path file) {
        try {
            new Upload(service.client(), bucket, key(path), file).run();
        } catch (SdkException | IOException | UncheckedIOException e) {
            throw cannot("write", path, e);
        }
    }

    private String key(String path) {
        return prefix + ObjectPaths.object(path);
    }

    private StorageException cannot(String action, String path, Exception cause) {
        return S3Errors.cannot(service, action, location + "/" + path, cause);
    }

    @Override
    public String toString() {
        return location;
    }
}
