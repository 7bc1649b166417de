package dev.sarissa.fuzz;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.file.lance.LanceFormat;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.spi.PutResult;
import dev.sarissa.testing.SeededEnvironment;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A session on Lance files in which every location, whatever an input names, is a folder of one store in memory. It has
 * no coordinators, no threads, a seeded clock and 64 MiB of Arrow memory. Closing it fails on a leak.
 */
public final class Sandbox implements AutoCloseable {
    private static final long ARROW_BYTES = 64 << 20;

    private final MemoryStore all = new MemoryStore("memory://");
    private final Session session;

    /** Each file is named by its location, without the scheme, and its path. */
    public Sandbox(SortedMap<String, byte[]> files) {
        files.forEach(all::put);
        session = Engine.create(
                SessionOptions.defaults(),
                new Engine.Parts(
                        environment(files.size()),
                        store -> new Folder(all, store.location()),
                        allocator -> new LanceFormat(allocator, 1 << 24, Runnable::run),
                        List.of()));
        session.allocator().setLimit(ARROW_BYTES);
    }

    public Session session() {
        return session;
    }

    public SortedMap<String, byte[]> files() {
        SortedMap<String, byte[]> files = new TreeMap<>();
        collect("", files);
        return files;
    }

    private void collect(String directory, SortedMap<String, byte[]> files) {
        for (String name : all.list(directory).toList()) {
            if (name.endsWith("/")) {
                collect(directory + name, files);
            } else {
                files.put(directory + name, all.read(directory + name).orElseThrow());
            }
        }
    }

    @Override
    public void close() {
        session.close();
    }

    private record Folder(MemoryStore all, String location) implements ObjectStore {
        private String place(String path) {
            return location.replaceFirst("^(\\w+:/)?/", "") + "/" + path;
        }

        @Override
        public Optional<byte[]> read(String path) {
            return all.read(place(path));
        }

        @Override
        public byte[] read(String path, long offset, int length) {
            return all.read(place(path), offset, length);
        }

        @Override
        public OptionalLong size(String path) {
            return all.size(place(path));
        }

        @Override
        public void put(String path, byte[] content) {
            all.put(place(path), content);
        }

        @Override
        public PutResult putIfAbsent(String path, byte[] content) {
            return all.putIfAbsent(place(path), content);
        }

        @Override
        public Stream<String> list(String directory) {
            return all.list(place(directory));
        }

        @Override
        public void delete(Collection<String> paths) {
            all.delete(paths.stream().map(this::place).toList());
        }

        @Override
        public void tidy(String directory, long cutoffMillis, Predicate<String> needed) {}
    }

    /** A sandbox that starts with more files starts later, and makes other ids. */
    static Environment environment(int files) {
        return new SeededEnvironment(new SplittableRandom(files), 1_800_000_000_000L + 1000L * files);
    }
}
