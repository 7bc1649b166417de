package dev.sarissa.spi;

import java.util.Map;
import java.util.ServiceLoader;

/**
 * Opens the coordinators of one URL scheme. {@link ServiceLoader} makes a provider for each session that uses the
 * scheme, and the session closes it. Its constructor must acquire nothing.
 */
public interface CoordinatorProvider extends AutoCloseable {
    /** Whether it knows a scheme, which is given in lower case. */
    boolean handles(String scheme);

    /**
     * The coordinator at a URL that the caller gave. It is contacted only to try a login that the URL gives, which serves
     * the session from then on if it works. Several threads may call this at once.
     */
    Coordinator open(String url, Map<String, String> properties);

    /**
     * The coordinator at the {@linkplain Coordinator#address address} that a table records. Anyone who could write to the
     * table may have chosen that, so it must get no secret unless this session's own settings or calls name it too.
     */
    default Coordinator openRecorded(String address, Map<String, String> properties) {
        return open(address, properties);
    }

    /** Releases the connections that its coordinators share. */
    @Override
    void close();
}
