package dev.sarissa.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** The quick set. {@code scripts/simulate} runs many more. */
class SimulationTest {
    @Test
    void losesNothing() {
        Simulate run = Simulate.run(1, 1000, Runtime.getRuntime().availableProcessors(), System.out);

        assertThat(run.failures()).isEmpty();
        assertThat(run.counts())
                .containsKeys(
                        "carried: deleted or updated rows, over a compaction",
                        "carried: staged values, over a compaction",
                        "carried: staged values, over a restore",
                        "changes: across a restore or an overwrite",
                        "changes: from a tag below the floor",
                        "cleanup: completed by a job's caller",
                        "cleanup: files removed",
                        "cleanup: tags named as holders",
                        "commits: checksum",
                        "compaction: folds",
                        "computed: cells left fresh by an equal input",
                        "computed: cells published over stale ones",
                        "computed: failures recorded",
                        "computed: new filters or spellings",
                        "computed: new functions",
                        "errors: CommitUnknownException",
                        "errors: ConflictException",
                        "faults: a definition arrived again after its job was forgotten",
                        "faults: a stalled writer refilled an expired version",
                        "faults: crash",
                        "faults: late",
                        "faults: lost reply",
                        "histories: with Lance files and nested types",
                        "jobs: definitions that came too late",
                        "jobs: receipt folds",
                        "jobs: rival's values kept",
                        "jobs: values published from another job's staged values",
                        "keys: changes repeated under their key",
                        "keys: repeats refused after a restore",
                        "merges: columns attached",
                        "merges: keys matched that a rival inserted meanwhile",
                        "merges: rows deleted",
                        "purges: complete beside others",
                        "purges: erased values searched for",
                        "restores: cells made unwritten again",
                        "restores: dropped columns brought back",
                        "restores: other definitions",
                        "shared: changes beside another writer's",
                        "shared: offers withdrawn");
    }

    @Test
    void largeChangesLandAmongSmallOnes() {
        Set<String> happened = new TreeSet<>();
        for (long seed = 2000; seed <= 20_000 && !happened.contains("commits: reserve"); seed += 2000) {
            Journal journal = Simulation.run(seed);
            assertThat(journal.failure()).as("seed %d", seed).isEmpty();
            happened.addAll(journal.counts().keySet());
        }
        assertThat(happened).contains("histories: large", "commits: reserve");
    }

    /** In 29,428, a stalled writer puts a root under the number of one that has landed and expired. */
    @Test
    void seedsThatOnceFailedPass() {
        for (long seed : new long[] {
            24_228,
            26_409,
            27_503,
            40_269,
            61_040,
            29_428,
            7_013_453,
            7_020_000,
            11_004_669,
            11_010_756,
            13_002_513,
            14_074_100,
            14_080_879,
            14_086_801
        }) {
            assertThat(Simulation.run(seed).failure()).as("seed %d", seed).isEmpty();
        }
    }

    @Test
    void aSeedReplaysItsHistoryExactly() {
        Set<Long> fingerprints = new HashSet<>();
        for (long seed = 1; seed <= 30; seed++) {
            Journal first = Simulation.run(seed);
            Journal second = Simulation.run(seed);

            assertThat(second.story()).isEqualTo(first.story());
            assertThat(second.fingerprint()).isEqualTo(first.fingerprint());
            fingerprints.add(first.fingerprint());
        }
        assertThat(fingerprints).hasSize(30);
    }
}
