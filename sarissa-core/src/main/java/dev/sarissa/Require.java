package dev.sarissa;

/** Argument checks for the option classes. */
final class Require {
    private Require() {}

    static long between(String name, long value, long min, long max) {
        if (value < min) {
            throw new InvalidInputException("%s must be at least %d, but is %d.".formatted(name, min, value));
        }
        if (value > max) {
            throw new InvalidInputException("%s must be at most %d, but is %d.".formatted(name, max, value));
        }
        return value;
    }

    static long positive(String name, long value) {
        return between(name, value, 1, Long.MAX_VALUE);
    }
}
