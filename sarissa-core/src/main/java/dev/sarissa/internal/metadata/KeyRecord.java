package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.proto.TaggedProtos.UndoneChanges;
import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.time.Duration;
import java.util.List;

/**
 * A change that has been applied, kept so that a repeat changes nothing.
 *
 * @param check the bits of the key's digest that its place in the tree does not use
 * @param epoch the table's once the change was applied, or 0 in format 1. It orders a change and a restore in one version
 * @param offer marks the call that made it, if that call offered it to other writers, and is 0 otherwise
 */
public record KeyRecord(
        long check, String operation, long version, long timeMillis, Effect effect, long epoch, long offer) {
    /** A key is kept for this long, and for as long as its version is retained. */
    public static final Duration WINDOW = Duration.ofDays(7);

    /** The time of a stream's record is this plus its batch's number. No release's cleanup finds that old. */
    private static final long NEVER_MILLIS = 1L << 62;

    private static final String CLAIM = "claim";
    private static final int LATER_FIELDS = 6;

    static final EntryCodec<List<KeyRecord>> CODEC = new EntryCodec<>() {
        @Override
        public void write(List<KeyRecord> records, BlockWriter out) {
            out.column(0).list(records, record -> {
                out.column(1).fixed64(record.check);
                out.shared(2, record.operation, Encoder::text);
                out.column(3).delta(record.version);
                out.column(4).delta(record.timeMillis);
                Effect effect = record.effect;
                out.column(5).number(effect.rows()).number(effect.fragments());
                out.column(5).number(effect.fragmentsRemoved()).number(effect.count());
                out.column(LATER_FIELDS).delta(record.epoch).list(effect.details(), out.column(LATER_FIELDS)::number);
                out.column(LATER_FIELDS).number(record.offer);
            });
        }

        @Override
        public List<KeyRecord> read(BlockReader in) {
            return in.column(0).list(() -> readRecord(in));
        }

        private KeyRecord readRecord(BlockReader in) {
            long check = in.column(1).fixed64();
            String operation = in.shared(2, Decoder::text);
            long version = in.column(3).delta();
            long timeMillis = in.column(4).delta();
            Decoder sizes = in.column(5);
            Effect effect = new Effect(sizes.number(), sizes.number(), sizes.number(), sizes.number());
            if (!in.hasMore(LATER_FIELDS)) {
                return new KeyRecord(check, operation, version, timeMillis, effect, 0, 0);
            }
            Decoder later = in.column(LATER_FIELDS);
            long epoch = later.delta();
            return new KeyRecord(
                    check,
                    operation,
                    version,
                    timeMillis,
                    effect.withDetails(later.list(later::number)),
                    epoch,
                    later.number());
        }

        @Override
        public int weight(List<KeyRecord> records) {
            return 24 * records.size();
        }
    };

    /** The copy by which a stream remembers this change as its last batch, under the check of the stream's name. */
    public KeyRecord asLastOfStream(long streamCheck, long batch) {
        return new KeyRecord(streamCheck, operation, version, NEVER_MILLIS + batch, effect, epoch, 0);
    }

    public boolean isLastOfStream() {
        return timeMillis >= NEVER_MILLIS;
    }

    /** The number of the batch, if it is the last of a stream. */
    public long batch() {
        return timeMillis - NEVER_MILLIS;
    }

    /** The record that a file has been appended. It has the file's time, and is made before its version is known. */
    public static KeyRecord claim(long keyCheck, long fileMillis, long epoch) {
        return new KeyRecord(~keyCheck, CLAIM, 0, fileMillis, Effect.NONE, epoch, 0);
    }

    /** Whether it is a claim of a file that could still be appended. Cleanup's cutoff refuses all others. */
    public boolean claimsFileFrom(long cutoffMillis) {
        return operation.equals(CLAIM) && timeMillis >= cutoffMillis;
    }

    /** Whether a restore has taken the table back to before it, and none has brought it back. */
    public boolean isUndoneIn(Header header) {
        return header.tagged().getUndoneList().stream().anyMatch(this::isAmong);
    }

    public boolean isAmong(UndoneChanges undone) {
        return version > undone.getAfterVersion() && epoch < undone.getBelowEpoch();
    }
}
