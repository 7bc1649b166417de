package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.proto.TaggedProtos.RootFields;

/**
 * How far a computed column needs no search: below this fragment id, only fragments whose marks say so have work.
 *
 * <p>A new fragment nearly always has a higher id than all before it, so an append need not touch the column. But a large
 * append may land with ids that it reserved earlier. The root counts those, and one that this has not seen lowers it.
 *
 * @param lateAppends the root's count when it was set
 */
public record Settled(long below, long lateAppends) {
    public static final Settled NOTHING = new Settled(0, 0);

    public static Settled at(long below, Header header) {
        return below == 0 ? NOTHING : new Settled(below, header.tagged().getLateAppends());
    }

    /** Notes an append whose ids start below the highest that was given out. */
    public static Header afterLateAppend(Header header, long firstId) {
        RootFields fields = header.tagged();
        return header.withTagged(fields.toBuilder()
                .setLateAppends(fields.getLateAppends() + 1)
                .setLateFrom(firstId)
                .build());
    }

    public long belowIn(Header header) {
        long unseen = header.tagged().getLateAppends() - lateAppends;
        return unseen == 0
                ? below
                : unseen == 1 ? Math.min(below, header.tagged().getLateFrom()) : 0;
    }
}
