package dev.sarissa.server.internal.embedded;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import java.lang.ref.PhantomReference;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.c.jni.JniWrapper;

/** Fits this JVM to the Python process that holds it. */
public final class PythonHost {
    /** gRPC and Netty warn, with a stack trace, of every stream that a client leaves early. */
    private static final Logger TRANSPORT = Logger.getLogger("io");

    private PythonHost() {}

    /**
     * Arrow copies its native library to a temporary file, which it leaves to the JVM's shutdown. This JVM has none, so the
     * copy goes to a directory that Python removes at once.
     */
    public static void start(String scratch) {
        TRANSPORT.setLevel(Level.SEVERE);
        unlinkCollectors();
        String usual = System.setProperty("java.io.tmpdir", scratch);
        try {
            JniWrapper.get();
        } finally {
            System.setProperty("java.io.tmpdir", usual);
        }
    }

    /**
     * Replaces the environment variables that have these prefixes. A JVM reads them once, but a Python program may set those for a
     * store just before it connects, and AWS's library takes them from nowhere else.
     */
    public static synchronized void adopt(String[][] pairs, String[] prefixes) throws ReflectiveOperationException {
        Map<String, String> variables = Stream.of(pairs).collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
        Field wrapped = System.getenv().getClass().getDeclaredField("m");
        wrapped.setAccessible(true);
        @SuppressWarnings("unchecked")
        Map<String, String> environment = (Map<String, String>) wrapped.get(System.getenv());
        environment
                .keySet()
                .removeIf(name -> Stream.of(prefixes).anyMatch(name::startsWith) && !variables.containsKey(name));
        environment.putAll(variables);
    }

    /** Starts a session. It is never closed, since batches outlive their connection. */
    public static Session session(String[][] properties) {
        SessionOptions options = SessionOptions.defaults();
        for (String[] property : properties) {
            options = options.withProperty(property[0], property[1]);
        }
        return Session.create(options);
    }

    /**
     * JPype answers each of Java's collections with a full one of Python's, which stalls a large program, and aborts one that is
     * exiting. The engine holds no Python object, so it needs none. The trigger is a reference that has no public switch.
     */
    private static void unlinkCollectors() {
        try {
            Class<?> queue = Class.forName("org.jpype.ref.JPypeReferenceQueue");
            Field trigger = queue.getDeclaredField("sentinel");
            trigger.setAccessible(true);
            // This one has no queue, so it never fires. Null would equal what the queue gives whenever it is idle.
            trigger.set(queue.getMethod("getInstance").invoke(null), new PhantomReference<>(new Object(), null));
        } catch (ReflectiveOperationException e) {
            Logger.getLogger(PythonHost.class.getName())
                    .log(Level.FINE, "This release of JPype has no such trigger.", e);
        }
    }
}
