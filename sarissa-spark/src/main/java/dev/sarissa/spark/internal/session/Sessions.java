package dev.sarissa.spark.internal.session;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One session for each set of properties in use, which is usually one in all. They last as long as the JVM. */
final class Sessions {
    static final Sessions DRIVER = new Sessions();
    static final Sessions TASKS = new Sessions();

    private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);
    private static final int SESSIONS_MAX = 16;

    private final Map<Map<String, String>, Session> byProperties = new LinkedHashMap<>(SESSIONS_MAX, 0.75f, true);

    static {
        LanceDispatcher.letDie();
        Runtime.getRuntime().addShutdownHook(new Thread(Sessions::closeAll, "sarissa-close"));
    }

    private Sessions() {}

    /** The least recently used session is forgotten rather than closed, since a long task may still hold it. */
    synchronized Session get(Map<String, String> properties) {
        Session session = byProperties.computeIfAbsent(properties, Sessions::start);
        if (byProperties.size() > SESSIONS_MAX) {
            byProperties.remove(byProperties.keySet().iterator().next());
        }
        return session;
    }

    private static Session start(Map<String, String> properties) {
        Options given = new Options(properties);
        SessionOptions options = SessionOptions.defaults();
        options = options.withCacheBytes(given.bytes("cache-bytes", options.cacheBytes()))
                .withIoThreads(given.count("io-threads", options.ioThreads()));
        for (Map.Entry<String, String> property : properties.entrySet()) {
            options = options.withProperty(property.getKey(), property.getValue());
        }
        return Session.create(options);
    }

    /** Closing removes the sessions' temporary files. */
    private static void closeAll() {
        for (Sessions sessions : List.of(DRIVER, TASKS)) {
            for (Session session : sessions.all()) {
                try {
                    session.close();
                } catch (RuntimeException e) {
                    LOG.debug("A session was still in use when the JVM ended.", e);
                }
            }
        }
    }

    private synchronized List<Session> all() {
        return List.copyOf(byProperties.values());
    }
}
