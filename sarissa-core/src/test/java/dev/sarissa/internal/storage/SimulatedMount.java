package dev.sarissa.internal.storage;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.StandardOpenOption;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The local disk as Linux's NFS client would show it. A name that was absent stays so until its directory is opened or is
 * changed through this mount. A real client also forgets after a minute, which this one never does.
 */
final class SimulatedMount extends FileSystemProvider {
    private final FileSystemProvider disk = FileSystems.getDefault().provider();
    private final FileSystem view = new MountView();
    private final Set<Path> absent = ConcurrentHashMap.newKeySet();
    private final boolean hasLinks;

    SimulatedMount(boolean hasLinks) {
        this.hasLinks = hasLinks;
    }

    /** A path of the disk, as seen through this mount. */
    Path path(Path real) {
        return (Path)
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Path.class}, new MountedPath(real));
    }

    private final class MountedPath implements InvocationHandler {
        private final Path real;

        MountedPath(Path real) {
            this.real = real;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws ReflectiveOperationException {
            if (method.getName().equals("getFileSystem")) {
                return view;
            }
            Object[] plain = Stream.of(arguments == null ? new Object[0] : arguments)
                    .map(argument -> argument instanceof Path other ? real(other) : argument)
                    .toArray();
            Object result = method.invoke(real, plain);
            return result instanceof Path other ? path(other) : result;
        }
    }

    private static Path real(Path path) {
        return Path.of(path.toString());
    }

    /** Walks to a path, and remembers the first name on the way that is absent. */
    private Path find(Path path) throws NoSuchFileException {
        Path walked = real(path).getRoot();
        for (Path name : real(path)) {
            walked = walked.resolve(name);
            if (absent.contains(walked) || !Files.exists(walked)) {
                absent.add(walked);
                throw new NoSuchFileException(path.toString());
            }
        }
        return walked;
    }

    private Path open(Path path) throws NoSuchFileException {
        Path found = find(path);
        absent.removeIf(name -> found.equals(name.getParent()));
        return found;
    }

    private Path change(Path path) throws NoSuchFileException {
        open(path.getParent());
        return real(path);
    }

    @Override
    public FileChannel newFileChannel(Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
            throws IOException {
        return disk.newFileChannel(
                options.contains(StandardOpenOption.CREATE_NEW) ? change(path) : open(path), options, attributes);
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        return newFileChannel(path, options, attributes);
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(Path directory, DirectoryStream.Filter<? super Path> filter)
            throws IOException {
        return disk.newDirectoryStream(open(directory), filter);
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
            throws IOException {
        return disk.readAttributes(find(path), type, options);
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        disk.checkAccess(find(path), modes);
    }

    @Override
    public void createDirectory(Path directory, FileAttribute<?>... attributes) throws IOException {
        disk.createDirectory(change(directory), attributes);
    }

    @Override
    public void createLink(Path link, Path existing) throws IOException {
        if (!hasLinks) {
            throw new FileSystemException(link.toString(), existing.toString(), "Operation not permitted");
        }
        disk.createLink(change(link), find(existing));
    }

    @Override
    public void delete(Path path) throws IOException {
        disk.delete(find(path));
    }

    @Override
    public void move(Path source, Path target, CopyOption... options) throws IOException {
        disk.move(find(source), change(target), options);
    }

    @Override
    public String getScheme() {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileSystem newFileSystem(URI uri, Map<String, ?> settings) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileSystem getFileSystem(URI uri) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Path getPath(URI uri) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void copy(Path source, Path target, CopyOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isSameFile(Path path, Path other) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isHidden(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileStore getFileStore(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <V extends FileAttributeView> V getFileAttributeView(Path path, Class<V> type, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void setAttribute(Path path, String name, Object value, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    /** It only leads from a path to its provider. */
    private final class MountView extends FileSystem {
        @Override
        public FileSystemProvider provider() {
            return SimulatedMount.this;
        }

        @Override
        public void close() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isOpen() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isReadOnly() {
            throw new UnsupportedOperationException();
        }

        @Override
        public String getSeparator() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Iterable<Path> getRootDirectories() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Iterable<FileStore> getFileStores() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Set<String> supportedFileAttributeViews() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Path getPath(String first, String... more) {
            throw new UnsupportedOperationException();
        }

        @Override
        public PathMatcher getPathMatcher(String pattern) {
            throw new UnsupportedOperationException();
        }

        @Override
        public UserPrincipalLookupService getUserPrincipalLookupService() {
            throw new UnsupportedOperationException();
        }

        @Override
        public WatchService newWatchService() {
            throw new UnsupportedOperationException();
        }
    }
}
