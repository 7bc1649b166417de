package dev.sarissa.s3;

import dev.sarissa.InvalidInputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.profiles.ProfileFileSystemSetting;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;

/**
 * Where S3 is and who we are to it: the session's properties first, and then AWS's usual sources.
 *
 * @param endpoint null for AWS itself
 */
record S3Settings(@Nullable URI endpoint, String region, boolean pathStyle, AwsCredentialsProvider credentials) {
    private static final String ENDPOINT = "s3.endpoint";
    private static final String REGION = "s3.region";
    private static final String PATH_STYLE = "s3.path-style";
    private static final String KEY = "s3.access-key-id";
    private static final String SECRET = "s3.secret-access-key";
    private static final String TOKEN = "s3.session-token";
    private static final List<String> NAMES = List.of(ENDPOINT, REGION, PATH_STYLE, KEY, SECRET, TOKEN);

    static S3Settings of(Map<String, String> properties, Map<String, String> variables) {
        for (String name : properties.keySet()) {
            if (name.startsWith("s3.") && !NAMES.contains(name)) {
                throw new InvalidInputException("There is no property '%s'. S3 takes %s.".formatted(name, NAMES));
            }
        }
        URI endpoint = first(
                        properties.get(ENDPOINT),
                        variables.get("AWS_ENDPOINT_URL_S3"),
                        variables.get("AWS_ENDPOINT_URL"))
                .or(() -> inProfile("endpoint_url"))
                .map(S3Settings::endpoint)
                .orElse(null);
        String region = first(properties.get(REGION), variables.get("AWS_REGION"), variables.get("AWS_DEFAULT_REGION"))
                .or(() -> inProfile("region"))
                .orElseGet(() -> endpoint == null ? regionOfThisMachine() : "us-east-1");
        String pathStyle = properties.getOrDefault(PATH_STYLE, String.valueOf(endpoint != null));
        if (!pathStyle.equals("true") && !pathStyle.equals("false")) {
            throw new InvalidInputException("%s must be true or false, but is '%s'.".formatted(PATH_STYLE, pathStyle));
        }
        return new S3Settings(endpoint, region, Boolean.parseBoolean(pathStyle), credentials(properties, variables));
    }

    private static Optional<String> first(@Nullable String... values) {
        return Stream.of(values)
                .filter(value -> value != null && !value.isBlank())
                .findFirst();
    }

    private static Optional<String> inProfile(String name) {
        return ProfileFile.defaultProfileFile()
                .profile(ProfileFileSystemSetting.AWS_PROFILE.getStringValueOrThrow())
                .flatMap(profile -> profile.property(name));
    }

    private static String regionOfThisMachine() {
        try {
            return new DefaultAwsRegionProviderChain().getRegion().id();
        } catch (SdkClientException e) {
            throw new InvalidInputException(
                    "No AWS region is set. Set AWS_REGION, or AWS_ENDPOINT_URL for another S3 server.", e);
        }
    }

    /** The text may hold a password, so no message repeats it. */
    private static URI endpoint(String text) {
        String rule = "The S3 endpoint must be http://host[:port] or https://host[:port], with no credentials in it.";
        try {
            URI uri = new URI(text.replaceFirst("/+$", ""));
            if (!List.of("http", "https").contains(String.valueOf(uri.getScheme()))
                    || uri.getHost() == null
                    || uri.getUserInfo() != null
                    || uri.getQuery() != null) {
                throw new InvalidInputException(rule);
            }
            return uri;
        } catch (URISyntaxException e) {
            throw new InvalidInputException(rule);
        }
    }

    private static AwsCredentialsProvider credentials(Map<String, String> properties, Map<String, String> variables) {
        String key = properties.getOrDefault(KEY, "");
        String secret = properties.getOrDefault(SECRET, "");
        String token = properties.getOrDefault(TOKEN, "");
        if (key.isBlank() && secret.isBlank() && token.isBlank()) {
            // The SDK would read the variables for each request, and they can change in a JVM that Python holds.
            key = variables.getOrDefault("AWS_ACCESS_KEY_ID", "").strip();
            secret = variables.getOrDefault("AWS_SECRET_ACCESS_KEY", "").strip();
            token = variables.getOrDefault("AWS_SESSION_TOKEN", "").strip();
            if (key.isEmpty() || secret.isEmpty() || System.getProperty("aws.accessKeyId") != null) {
                return DefaultCredentialsProvider.builder().build();
            }
        }
        if (key.isBlank() || secret.isBlank()) {
            throw new InvalidInputException("Give both %s and %s, or neither.".formatted(KEY, SECRET));
        }
        return StaticCredentialsProvider.create(
                token.isBlank()
                        ? AwsBasicCredentials.create(key, secret)
                        : AwsSessionCredentials.create(key, secret, token));
    }

    /** The server, for a message. */
    String server() {
        return endpoint == null ? "S3 in " + region : endpoint.toString();
    }

    @Override
    public String toString() {
        return server();
    }
}
