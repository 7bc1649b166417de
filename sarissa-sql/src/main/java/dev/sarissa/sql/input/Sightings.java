package dev.sarissa.sql.input;

import dev.sarissa.sql.value.Texts;

/** Counts the values of a column that have something in common, and keeps the first as the example for a message. */
final class Sightings {
    long count;
    String text = "";
    long line;

    void add(Object value, long valueLine) {
        if (count++ == 0) {
            text = Texts.of(value);
            line = valueLine;
        }
    }

    boolean any() {
        return count > 0;
    }
}
