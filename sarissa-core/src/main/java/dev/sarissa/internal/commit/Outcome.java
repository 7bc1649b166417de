package dev.sarissa.internal.commit;

import dev.sarissa.Commit;
import dev.sarissa.internal.metadata.Effect;

/** What a change did, and the version that holds it. */
public record Outcome(long version, Effect effect) {
    public Commit toCommit() {
        return new Commit(version, effect.rows());
    }
}
