package dev.sarissa.internal.commit;

import dev.sarissa.InvalidInputException;
import dev.sarissa.spi.Coordinator;
import dev.sarissa.spi.CoordinatorProvider;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the coordinator for a URL, and owns those of one session. */
public final class Coordinators implements AutoCloseable {
    private static final String PROPERTY = "coordinator";
    private static final String VARIABLE = "SARISSA_COORDINATOR";
    private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*)://");

    private final Map<String, String> properties;
    private final Iterable<CoordinatorProvider> candidates;
    private final Map<String, CoordinatorProvider> providers = new ConcurrentHashMap<>();

    public Coordinators(Map<String, String> properties, Iterable<CoordinatorProvider> candidates) {
        this.properties = properties;
        this.candidates = candidates;
    }

    /** The providers on the class path, which is not searched until one is needed. */
    public static Iterable<CoordinatorProvider> installed() {
        return () -> ServiceLoader.load(CoordinatorProvider.class, Coordinators.class.getClassLoader())
                .iterator();
    }

    /** The URL for new tables on stores that cannot coordinate by themselves. */
    public Optional<String> fallback() {
        return Optional.ofNullable(properties.getOrDefault(PROPERTY, System.getenv(VARIABLE)))
                .filter(url -> !url.isBlank());
    }

    /** Opens a URL that the caller gave. */
    public Coordinator open(String url) {
        return providerOf(url).open(url, properties);
    }

    /** Opens an address that a table gave. */
    Coordinator openRecorded(String address) {
        return providerOf(address).openRecorded(address, properties);
    }

    /** A URL may hold a password, so no message repeats it. */
    private CoordinatorProvider providerOf(String url) {
        Matcher scheme = SCHEME.matcher(url);
        if (!scheme.lookingAt()) {
            throw new InvalidInputException(
                    "A coordinator is 'storage' or a URL such as postgresql://host:5432/database.");
        }
        return providers.computeIfAbsent(scheme.group(1).toLowerCase(Locale.ROOT), this::provider);
    }

    private CoordinatorProvider provider(String scheme) {
        for (CoordinatorProvider provider : candidates) {
            if (provider.handles(scheme)) {
                return provider;
            }
        }
        throw new InvalidInputException(
                "No coordinator handles '%s://' URLs. Use postgresql://host:port/database, with sarissa-postgres on the class path."
                        .formatted(scheme));
    }

    @Override
    public void close() {
        providers.values().forEach(CoordinatorProvider::close);
        providers.clear();
    }
}
