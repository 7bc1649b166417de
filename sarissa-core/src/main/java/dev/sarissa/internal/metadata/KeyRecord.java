package dev.sarissa.internal.metadata;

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
 */
public record KeyRecord(long check, String operation, long version, long timeMillis, Effect effect) {
    /** A key is kept for this long, and for as long as its version is retained. */
    public static final Duration WINDOW = Duration.ofDays(7);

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
            });
        }

        @Override
        public List<KeyRecord> read(BlockReader in) {
            return in.column(0)
                    .list(() -> new KeyRecord(
                            in.column(1).fixed64(),
                            in.shared(2, Decoder::text),
                            in.column(3).delta(),
                            in.column(4).delta(),
                            readEffect(in.column(5))));
        }

        private Effect readEffect(Decoder in) {
            return new Effect(in.number(), in.number(), in.number(), in.number());
        }

        @Override
        public int weight(List<KeyRecord> records) {
            return 24 * records.size();
        }
    };
}
