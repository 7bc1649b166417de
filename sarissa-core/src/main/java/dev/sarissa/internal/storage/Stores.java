package dev.sarissa.internal.storage;

import dev.sarissa.InvalidInputException;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.StoreProvider;
import java.net.URI;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the store for a location, and owns what one session's stores share. */
public final class Stores implements AutoCloseable {
    private static final Pattern URI_PARTS = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*)://(.*?)/*", Pattern.DOTALL);
    private static final String FILE_PREFIX = "file:/";

    private final Map<String, String> properties;
    private final Map<String, MemoryStore> memoryStores = new ConcurrentHashMap<>();
    private final Map<String, StoreProvider> providers = new ConcurrentHashMap<>();

    public Stores(Map<String, String> properties) {
        this.properties = Map.copyOf(properties);
    }

    /** The store at a path, a {@code file:} URI, {@code memory://name}, or a URI that a provider knows. */
    public ObjectStore open(String location) {
        if (location.isBlank()) {
            throw new InvalidInputException("The table's location is empty. Give a directory or a URI.");
        }
        if (location.regionMatches(true, 0, FILE_PREFIX, 0, FILE_PREFIX.length())) {
            return new LocalStore(fileUri(location));
        }
        Matcher uri = URI_PARTS.matcher(location);
        if (!uri.matches()) {
            return new LocalStore(plainPath(location));
        }
        if (uri.group(2).isEmpty()) {
            throw new InvalidInputException("The location '%s' names no table. Add its path.".formatted(location));
        }
        String scheme = uri.group(1).toLowerCase(Locale.ROOT);
        String normalized = scheme + "://" + uri.group(2);
        if (scheme.equals("memory")) {
            return memoryStores.computeIfAbsent(normalized, MemoryStore::new);
        }
        return providers.computeIfAbsent(scheme, Stores::provider).open(normalized, properties);
    }

    @Override
    public void close() {
        memoryStores.clear();
        providers.values().forEach(StoreProvider::close);
        providers.clear();
    }

    private static StoreProvider provider(String scheme) {
        Set<String> known = new TreeSet<>(Set.of("file", "memory"));
        for (StoreProvider provider : ServiceLoader.load(StoreProvider.class, Stores.class.getClassLoader())) {
            if (provider.scheme().equals(scheme)) {
                return provider;
            }
            known.add(provider.scheme());
        }
        String server = scheme.startsWith("grpc")
                ? " The command, Java and Spark do not talk to a server. Python's sarissa.connect and other Flight clients do."
                : "";
        // The rest of a URI may hold a password, so it stays out of the message.
        throw new InvalidInputException(
                "No store handles '%s://' locations.%s Use a directory or one of these schemes: %s."
                        .formatted(scheme, server, String.join(", ", known)));
    }

    private static Path plainPath(String location) {
        try {
            return Path.of(location);
        } catch (InvalidPathException e) {
            throw new InvalidInputException(
                    "'%s' is not a valid path: %s. Names beyond ASCII need a UTF-8 locale, such as LC_ALL=C.UTF-8."
                            .formatted(location, e.getReason()),
                    e);
        }
    }

    private static Path fileUri(String location) {
        try {
            return Path.of(URI.create(URI.create(location).toASCIIString()));
        } catch (IllegalArgumentException e) {
            throw new InvalidInputException(
                    "'%s' is not a valid file URI (%s). Write file:///directory, or give the plain path."
                            .formatted(location, e.getMessage()),
                    e);
        }
    }
}
