package dev.sarissa.simulation;

import java.util.Optional;
import java.util.function.Supplier;

/** A change that an actor means to make, and what has become of it. */
final class Intent {
    static final long ANY_ROWS = -1;

    final String operation;
    final Rule rule;

    /** The version that holds it; 0 until it lands. */
    long version;

    long rows;
    boolean refused;

    /** Whether it was sent under a key of the caller, which makes a version even of a change that does nothing. */
    boolean keyed;

    /** Whether it may land more than once, as the groups of a compaction do. */
    boolean repeats;

    /** For a begin, the job that a definition has opened once it is stored. One that came too late opens none. */
    Supplier<Optional<ModelJob>> onDefined = Optional::empty;

    /** What a change must do to the model. */
    @FunctionalInterface
    interface Rule {
        /** Edits {@code next}, throws if the change should have been refused, and returns the rows that it affects. */
        long apply(ModelTable next, Sighting seen);
    }

    Intent(String operation, Rule rule) {
        this.operation = operation;
        this.rule = rule;
    }

    /** A change that no reader can notice. */
    static Intent unseen(String operation) {
        Intent intent = new Intent(operation, (next, seen) -> ANY_ROWS);
        intent.repeats = true;
        return intent;
    }
}
