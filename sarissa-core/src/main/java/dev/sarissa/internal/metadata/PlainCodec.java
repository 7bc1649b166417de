package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A codec for small entries that gain nothing from a columnar layout. */
record PlainCodec<V>(BiConsumer<V, Encoder> writer, Function<Decoder, V> reader) implements EntryCodec<V> {
    /** For trees that are keyed by a hash, where several items may share a key. */
    static <T> PlainCodec<List<T>> buckets(BiConsumer<T, Encoder> writer, Function<Decoder, T> reader) {
        return new PlainCodec<>(
                (items, out) -> out.list(items, item -> writer.accept(item, out)),
                in -> in.list(() -> reader.apply(in)));
    }

    @Override
    public void write(V value, BlockWriter out) {
        writer.accept(value, out.column(0));
    }

    @Override
    public V read(BlockReader in) {
        return reader.apply(in.column(0));
    }

    @Override
    public int weight(V value) {
        Encoder out = new Encoder();
        writer.accept(value, out);
        return out.length();
    }
}
