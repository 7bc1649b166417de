package dev.sarissa.spark.internal.session;

/**
 * Keeps an executor alive when Lance's library loads from {@code --jars}. The library then starts a thread that looks
 * for a class of Lance's asynchronous scanner on the system class path, and dies without it. Sarissa never uses that
 * thread, but Spark ends an executor in which any thread dies.
 */
final class LanceDispatcher {
    private static final String MISSING_CLASS = "org/lance/ipc/AsyncScanner";

    private LanceDispatcher() {}

    /** Leaves every other uncaught exception to the handler that the JVM has now. */
    static void letDie() {
        Thread.UncaughtExceptionHandler usual = Thread.getDefaultUncaughtExceptionHandler();
        if (usual != null) {
            Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
                if (!(failure instanceof NoClassDefFoundError && MISSING_CLASS.equals(failure.getMessage()))) {
                    usual.uncaughtException(thread, failure);
                }
            });
        }
    }
}
