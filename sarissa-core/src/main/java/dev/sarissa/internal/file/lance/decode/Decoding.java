package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.lance.range.Rounds;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;

/** What the decoders of one read share. Closing it frees the buffers that no vector has taken. It is for one thread. */
public final class Decoding implements AutoCloseable {
    private final Rounds rounds;
    private final BufferAllocator allocator;
    private final ByteBudget budget;
    private final List<BufferSink> sinks = new ArrayList<>();
    private final Scratch scratch = Scratch.borrow();

    public Decoding(Rounds rounds, BufferAllocator allocator, ByteBudget budget) {
        this.rounds = rounds;
        this.allocator = allocator;
        this.budget = budget;
    }

    public Rounds rounds() {
        return rounds;
    }

    public BufferAllocator allocator() {
        return allocator;
    }

    public ByteBudget budget() {
        return budget;
    }

    public Scratch scratch() {
        return scratch;
    }

    /** A new buffer, which will probably end with about this size. */
    public BufferSink sink(long likelyBytes) {
        BufferSink sink = new BufferSink(allocator, budget, likelyBytes);
        sinks.add(sink);
        return sink;
    }

    /** A bitmap of {@code count} bits, which are all set but for these. It is freed with this read. */
    public ArrowBuf allBut(BitSet unset, int count) {
        int size = BitVectorHelper.getValidityBufferSize(count);
        BufferSink sink = sink(size);
        sink.fill((byte) -1, size);
        ArrowBuf bits = sink.finish();
        if (!unset.isEmpty()) {
            byte[] start = unset.toByteArray();
            for (int i = 0; i < start.length; i++) {
                start[i] = (byte) ~start[i];
            }
            bits.setBytes(0, start, 0, Math.min(size, start.length));
        }
        return bits;
    }

    @Override
    public void close() {
        sinks.forEach(BufferSink::close);
        scratch.giveBack();
    }
}
