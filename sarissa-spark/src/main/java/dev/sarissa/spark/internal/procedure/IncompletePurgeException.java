package dev.sarissa.spark.internal.procedure;

import static java.util.stream.Collectors.joining;

import dev.sarissa.Holder;
import dev.sarissa.SarissaException;
import java.util.List;

/** A purge has erased what it could, and something may still hold the rest. */
final class IncompletePurgeException extends SarissaException {
    private static final long serialVersionUID = 1;
    private static final int HOLDERS_SHOWN = 10;

    IncompletePurgeException(List<Holder> holders) {
        super(
                "The purge is not complete: deleted, overwritten or dropped values may remain. Follow this advice, and purge again. With dry_run => true it lists every holder.\n"
                        + holders.stream()
                                .limit(HOLDERS_SHOWN)
                                .map(Holder::advice)
                                .collect(joining("\n")),
                null);
    }
}
