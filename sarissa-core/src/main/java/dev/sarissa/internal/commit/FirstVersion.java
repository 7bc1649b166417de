package dev.sarissa.internal.commit;

import dev.sarissa.internal.metadata.Effect;
import java.util.function.Function;

/**
 * What a new table starts with. It has no rival and is built exactly once, so unlike a {@link Change} it may read files as it
 * goes, such as those of a dataset that is imported.
 *
 * @param detail for history
 */
public record FirstVersion(String detail, Function<Draft, Effect> build) {}
