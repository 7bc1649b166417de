package dev.sarissa.internal.metadata;

import java.util.List;

/**
 * The size of a change, as its caller is told and its key remembers.
 *
 * @param count the tasks of a compaction, the fragments that a publish left staged, the cells that an update made stale, or the first id of a reservation
 * @param details further numbers, whose meaning the operation gives
 */
public record Effect(long rows, long fragments, long fragmentsRemoved, long count, List<Long> details) {
    public static final Effect NONE = new Effect(0, 0);

    public Effect(long rows, long fragments) {
        this(rows, fragments, 0, 0);
    }

    public Effect(long rows, long fragments, long fragmentsRemoved, long count) {
        this(rows, fragments, fragmentsRemoved, count, List.of());
    }

    public Effect withDetails(List<Long> numbers) {
        return new Effect(rows, fragments, fragmentsRemoved, count, numbers);
    }

    /** The sum has no details. */
    public Effect plus(Effect other) {
        return new Effect(
                rows + other.rows,
                fragments + other.fragments,
                fragmentsRemoved + other.fragmentsRemoved,
                count + other.count);
    }
}
