package dev.sarissa.bench.harness;

/** Checks of results, so that no row measures work that was not done. */
public final class Check {
    private Check() {}

    public static void equal(String what, long actual, long expected) {
        if (actual != expected) {
            that(false, "%s: expected %d, but found %d".formatted(what, expected, actual));
        }
    }

    public static void that(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException("Wrong result. " + otherwise + ".");
        }
    }
}
