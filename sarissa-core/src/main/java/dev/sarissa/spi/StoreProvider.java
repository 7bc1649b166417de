package dev.sarissa.spi;

import java.util.Map;
import java.util.ServiceLoader;

/**
 * Opens the stores of one URI scheme. {@link ServiceLoader} makes a provider for each session that uses the scheme, and
 * the session closes it. Its constructor must acquire nothing.
 */
public interface StoreProvider extends AutoCloseable {
    /** The scheme in lower case, such as {@code s3}. */
    String scheme();

    /**
     * The store at a location. Several threads may call this at once.
     *
     * @param location a URI of this provider's scheme, with no trailing slash
     * @param properties the session's properties, which are the same in every call
     */
    ObjectStore open(String location, Map<String, String> properties);

    /** Releases the clients that the provider's stores share. */
    @Override
    void close();
}
