package dev.sarissa.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The one source of chance in a history. */
final class Dice {
    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    long bits() {
        return random.nextLong();
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    /** Both ends are included. */
    int between(int min, int max) {
        return random.nextInt(min, max + 1);
    }

    /** From 1 to {@code max}, with each order of magnitude as likely as the next. */
    long magnitude(long max) {
        return (long) StrictMath.pow((double) max, random.nextDouble());
    }

    <T> T pick(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }

    /** Up to {@code count} of the items, in any order. */
    <T> List<T> some(List<T> items, int count) {
        List<T> left = new ArrayList<>(items);
        List<T> chosen = new ArrayList<>();
        while (chosen.size() < count && !left.isEmpty()) {
            chosen.add(left.remove(random.nextInt(left.size())));
        }
        return chosen;
    }
}
