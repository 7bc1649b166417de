package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A codec for small entries that gain nothing from a columnar layout. */
record PlainCodec<V>(BiConsumer<V, Encoder> writer, Function<Decoder, V> reader) implements EntryCodec<V> {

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
