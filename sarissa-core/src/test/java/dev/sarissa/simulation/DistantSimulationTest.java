package dev.sarissa.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The same histories on a distant store, which defers flushes, and under a coordinator that fails like the store. */
class DistantSimulationTest {
    @ParameterizedTest
    @EnumSource(names = {"DISTANT_STORE", "COORDINATOR"})
    void losesNothing(Simulation.Setting setting) {
        Set<String> happened = new TreeSet<>();
        for (long seed = 3; seed < 200; seed++) {
            Journal journal = Simulation.run(seed, setting);
            if (journal.failure().isPresent()) {
                throw new AssertionError(
                        "Seed " + seed + ":\n" + String.join("\n", journal.story()),
                        journal.failure().get());
            }
            happened.addAll(journal.counts().keySet());
        }
        assertThat(happened).contains("errors: CommitUnknownException", "faults: crash", "faults: late");
    }
}
