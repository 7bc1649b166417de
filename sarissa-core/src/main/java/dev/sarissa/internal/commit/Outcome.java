package dev.sarissa.internal.commit;

import dev.sarissa.Commit;
import dev.sarissa.internal.metadata.Effect;

/**
 * What a change did, and the version that holds it.
 *
 * @param repeated whether an earlier call with the same key did it
 */
public record Outcome(long version, Effect effect, boolean repeated) {
    Outcome(long version, Effect effect) {
        this(version, effect, false);
    }

    public Commit toCommit() {
        return new Commit(version, effect.rows(), 0, repeated);
    }
}
