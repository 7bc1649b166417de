package dev.sarissa.bench;

import dev.sarissa.bench.harness.Suite;
import java.util.List;

/** Compaction, deletes, updates and cleanup at scale. */
final class Maintenance {
    static final Suite SUITE = new Suite(
            "maintenance",
            6L << 30,
            List.of(
                    new Suite.Row("compact", RealCompaction::compact),
                    new Suite.Row("plan", Planning::run),
                    new Suite.Row("billion-rows", CompactionCommits::billionRows),
                    new Suite.Row("delete", WideChanges::delete),
                    new Suite.Row("update", WideChanges::update),
                    new Suite.Row("recompute", RealCompaction::recompute),
                    new Suite.Row("rivals", CompactionCommits::rivals),
                    new Suite.Row("cleanup", Cleaning::run)));

    private Maintenance() {}
}
