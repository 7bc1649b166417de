package dev.sarissa.bench.harness;

/** Checks of results, so that no row measures work that was not done. */
public final class Check {
    private Check() {}

    public static void equal(String what, long actual, long expected) {
        that(actual == expected, "%s: expected %d, but found %d".formatted(what, expected, actual));
    }

    public static void that(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException("Wrong result. " + otherwise + ".");
        }
    }
}
