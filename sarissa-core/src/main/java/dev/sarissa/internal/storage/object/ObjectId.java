package dev.sarissa.internal.storage.object;

import dev.sarissa.internal.storage.runtime.Environment;
import java.io.Serializable;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The 128-bit name of a data file or metadata object: 44 bits of creation time, a 24-bit owner, and 60 random bits.
 *
 * <p>Commits and cleanup both compare the time in an id with the table's cutoff, so they agree on which files may be
 * swept whatever the clocks say. The owner lets cleanup keep an open job's files before any receipt names them.
 */
public record ObjectId(long high, long low) implements Serializable {
    /** The owner of objects that belong to no job. */
    public static final int NO_OWNER = 0;

    private static final int RANDOM_BITS = 60;
    private static final int OWNER_BITS_IN_HIGH = 20;
    private static final Pattern NAME = Pattern.compile("[0-9a-f]{32}");

    /** A new id whose time is now, or {@code notBeforeMillis} if this machine's clock is behind that. */
    public static ObjectId next(Environment environment, int owner, long notBeforeMillis) {
        long millis = Math.max(environment.nowMillis(), notBeforeMillis);
        long random = environment.randomLong() >>> (Long.SIZE - RANDOM_BITS);
        return new ObjectId(millis << OWNER_BITS_IN_HIGH | owner >>> 4, random << 4 | (owner & 0xf));
    }

    /** The same id with another time, by which cleanup will judge it. */
    public ObjectId at(long millis) {
        return new ObjectId(millis << OWNER_BITS_IN_HIGH | (high & ((1 << OWNER_BITS_IN_HIGH) - 1)), low);
    }

    /** The id that {@link #toString} gave this name, if any did. */
    public static Optional<ObjectId> parse(String name) {
        if (!NAME.matcher(name).matches()) {
            return Optional.empty();
        }
        return Optional.of(
                new ObjectId(HexFormat.fromHexDigitsToLong(name, 16, 32), HexFormat.fromHexDigitsToLong(name, 0, 16)));
    }

    public long millis() {
        return high >>> OWNER_BITS_IN_HIGH;
    }

    public int owner() {
        return (int) (high & ((1 << OWNER_BITS_IN_HIGH) - 1)) << 4 | (int) (low & 0xf);
    }

    /** The random half comes first, which spreads names over an object store's partitions. */
    @Override
    public String toString() {
        return HexFormat.of().toHexDigits(low) + HexFormat.of().toHexDigits(high);
    }
}
