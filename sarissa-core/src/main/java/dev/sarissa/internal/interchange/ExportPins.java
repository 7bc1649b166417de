package dev.sarissa.internal.interchange;

import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Tag;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.write.VersionChanges;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** The tags that keep exported versions from cleanup. Each export has its own: {@code export:LOCATION#RANDOM}. */
public final class ExportPins {
    private static final String PREFIX = "export:";
    private static final int SUFFIX_DIGITS = 8;

    private ExportPins() {}

    /** Refuses a user's tag that could be taken for a pin. */
    public static String checkNotPin(String tag) {
        if (tag.startsWith(PREFIX)) {
            throw new InvalidInputException(
                    "Tags that start with '%s' are the pins of exports. Choose another name.".formatted(PREFIX));
        }
        return tag;
    }

    /** The location of the export that a tag pins, if it is such a pin. */
    public static Optional<String> datasetOf(String tag) {
        int end = tag.lastIndexOf('#');
        return tag.startsWith(PREFIX) && end >= PREFIX.length()
                ? Optional.of(tag.substring(PREFIX.length(), end))
                : Optional.empty();
    }

    static String next(String dataset, Environment environment) {
        return start(dataset) + HexFormat.of().toHexDigits(environment.randomLong(), SUFFIX_DIGITS);
    }

    /** Removes the pins of all exports to a location. */
    public static Change removeAll(String dataset) {
        String start = start(dataset);
        return Change.of(Operation.DELETE_TAG, PREFIX + dataset, draft -> {
            List<String> pins = Tag.all(draft.tags().tree())
                    .map(Tag::name)
                    .filter(name -> name.startsWith(start) && name.length() == start.length() + SUFFIX_DIGITS)
                    .toList();
            if (pins.isEmpty()) {
                throw new NotFoundException("The table has no pin for an export to %s. Its tags list those that it has."
                        .formatted(dataset));
            }
            pins.forEach(pin -> VersionChanges.deleteTag(pin).applyTo(draft));
            return Effect.NONE;
        });
    }

    private static String start(String dataset) {
        return PREFIX + dataset + "#";
    }
}
