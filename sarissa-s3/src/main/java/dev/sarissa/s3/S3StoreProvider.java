package dev.sarissa.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.InvalidInputException;
import dev.sarissa.spi.ObjectPaths;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.StoreProvider;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Opens {@code s3://bucket/prefix}. The SDK is not loaded until then. */
public final class S3StoreProvider implements StoreProvider {
    private static final Pattern LOCATION = Pattern.compile("s3://([A-Za-z0-9._-]{3,255})(?:/(.*))?", Pattern.DOTALL);

    /** A key has at most 1,024 bytes, and a table whose longest names do not fit would fail only once it has a job. */
    private static final int PREFIX_BYTES_MAX = 800;

    private @Nullable S3Service service;

    @Override
    public String scheme() {
        return "s3";
    }

    @Override
    public ObjectStore open(String location, Map<String, String> properties) {
        Matcher parts = LOCATION.matcher(location);
        if (!parts.matches()) {
            // It may hold a key, so it stays out of the message.
            throw new InvalidInputException(
                    "An S3 location is s3://bucket/prefix, with a bucket name of at least three letters, digits, dots or hyphens. Give credentials and endpoints in AWS_* variables or the session's properties.");
        }
        String prefix = ObjectPaths.prefix(Objects.requireNonNullElse(parts.group(2), ""));
        if (Objects.requireNonNullElse(parts.group(2), "").getBytes(UTF_8).length > PREFIX_BYTES_MAX) {
            throw new InvalidInputException(
                    "The prefix of an S3 location can have at most %d bytes. Choose a shorter one."
                            .formatted(PREFIX_BYTES_MAX));
        }
        return new S3Store(service(properties), location, parts.group(1), prefix);
    }

    private synchronized S3Service service(Map<String, String> properties) {
        if (service == null) {
            service = new S3Service(S3Settings.of(properties, System.getenv()));
        }
        return service;
    }

    @Override
    public synchronized void close() {
        if (service != null) {
            service.close();
            service = null;
        }
    }
}
