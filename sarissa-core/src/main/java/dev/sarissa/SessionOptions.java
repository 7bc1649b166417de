package dev.sarissa;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

/**
 * Immutable settings of a {@link Session}.
 *
 * @param cacheBytes see {@link #withCacheBytes}
 * @param ioThreads see {@link #withIoThreads}
 * @param properties see {@link #withProperty}
 */
public record SessionOptions(long cacheBytes, int ioThreads, Map<String, String> properties) implements Serializable {
    /** Refuses settings that no session can have. */
    public SessionOptions {
        Require.between("The cache size", cacheBytes, 0, Long.MAX_VALUE);
        Require.between("I/O threads", ioThreads, 1, 4096);
        properties = Map.copyOf(properties);
    }

    /** A metadata cache of an eighth of the heap, at most 512 MiB, and 128 I/O threads. */
    public static SessionOptions defaults() {
        return new SessionOptions(Math.min(512L << 20, Runtime.getRuntime().maxMemory() / 8), 128, Map.of());
    }

    /** Bounds the heap that cached table metadata takes, and apart from it that of data files' footers and indexes. */
    public SessionOptions withCacheBytes(long bytes) {
        return new SessionOptions(bytes, ioThreads, properties);
    }

    /** Bounds the background threads that overlap independent requests. */
    public SessionOptions withIoThreads(int threads) {
        return new SessionOptions(cacheBytes, threads, properties);
    }

    /** Sets a property of a store or coordinator, such as an endpoint. Properties are never stored in a table. */
    public SessionOptions withProperty(String name, String value) {
        Map<String, String> next = new HashMap<>(properties);
        next.put(name, value);
        return new SessionOptions(cacheBytes, ioThreads, next);
    }

    /** Names the properties without their values, which may be secrets. */
    @Override
    public String toString() {
        return "session options with " + properties.keySet();
    }
}
