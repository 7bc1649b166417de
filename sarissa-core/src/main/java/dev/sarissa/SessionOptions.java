package dev.sarissa;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

/** Immutable settings of a {@link Session}. */
public final class SessionOptions implements Serializable {
    private static final long serialVersionUID = 1;

    private final long cacheBytes;
    private final int ioThreads;
    private final Map<String, String> properties;

    private SessionOptions(long cacheBytes, int ioThreads, Map<String, String> properties) {
        this.cacheBytes = cacheBytes;
        this.ioThreads = ioThreads;
        this.properties = Map.copyOf(properties);
    }

    /** A metadata cache of an eighth of the heap, at most 512 MiB, and 128 I/O threads. */
    public static SessionOptions defaults() {
        return new SessionOptions(Math.min(512L << 20, Runtime.getRuntime().maxMemory() / 8), 128, Map.of());
    }

    /** Bounds the heap that cached table metadata takes, and apart from it that of data files' footers and indexes. */
    public SessionOptions withCacheBytes(long bytes) {
        return new SessionOptions(Require.between("The cache size", bytes, 0, Long.MAX_VALUE), ioThreads, properties);
    }

    /** Bounds the background threads that overlap independent requests. */
    public SessionOptions withIoThreads(int threads) {
        return new SessionOptions(cacheBytes, (int) Require.between("I/O threads", threads, 1, 4096), properties);
    }

    /** Sets a property of a store or coordinator, such as an endpoint. Properties are never stored in a table. */
    public SessionOptions withProperty(String name, String value) {
        Map<String, String> next = new HashMap<>(properties);
        next.put(name, value);
        return new SessionOptions(cacheBytes, ioThreads, next);
    }

    /** See {@link #withCacheBytes}. */
    public long cacheBytes() {
        return cacheBytes;
    }

    /** See {@link #withIoThreads}. */
    public int ioThreads() {
        return ioThreads;
    }

    /** See {@link #withProperty}. */
    public Map<String, String> properties() {
        return properties;
    }
}
