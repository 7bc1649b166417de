package dev.sarissa.bench.corpus;

import dev.sarissa.bench.harness.Suite;
import java.util.List;

/** Reading, writing and filling text, token lists, vectors, multivectors, structs and images. */
public final class CorpusSuite {
    public static final Suite SUITE = new Suite(
            "corpus",
            12L << 30,
            List.of(
                    new Suite.Row("corpus-scan", LocalReads::scan),
                    new Suite.Row("corpus-take", LocalReads::take),
                    new Suite.Row("corpus-size", Sizes::run),
                    new Suite.Row("corpus-compression", Compressions::run),
                    new Suite.Row("corpus-append", Appends::run),
                    new Suite.Row("corpus-s3", DistantReads::run),
                    new Suite.Row("corpus-wide", WideReads::run),
                    new Suite.Row("corpus-memory", PeakMemory::run),
                    new Suite.Row("corpus-writers", MainJob::run)));

    private CorpusSuite() {}
}
