package dev.sarissa.internal.file.lance;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/** Gives values another field's names, and another allocator, without copying them. */
final class SharedBuffers {
    private static final int ALIGNMENT_MAX = 16;

    private SharedBuffers() {}

    /**
     * Makes a vector show the values of another. Either may be closed first. Their types have the same layout, except
     * that the target may be a list for a fixed-size one, or a struct with a {@linkplain StoredFields#needsFlag flag}.
     */
    static void share(FieldVector from, FieldVector to) {
        List<FieldVector> sources = from.getChildrenFromFields();
        List<FieldVector> targets = to.getChildrenFromFields();
        int count = from.getValueCount();
        int children = sources.size();
        if (targets.size() > children) {
            ArrowBuf allValid = to.getAllocator().getEmpty();
            load(to, count, List.of(allValid));
            load(targets.get(children), count, List.of(allValid, from.getValidityBuffer()));
        } else if (from instanceof FixedSizeListVector list && to instanceof ListVector) {
            try (ArrowBuf offsets = to.getAllocator().buffer((count + 1L) * Integer.BYTES)) {
                for (int slot = 0; slot <= count; slot++) {
                    offsets.writeInt(Math.multiplyExact(slot, list.getListSize()));
                }
                load(to, count, List.of(from.getValidityBuffer(), offsets));
            }
        } else {
            load(to, count, from.getFieldBuffers());
        }
        for (int i = 0; i < children; i++) {
            share(sources.get(i), targets.get(i));
        }
    }

    private static void load(FieldVector to, int count, List<ArrowBuf> buffers) {
        List<ArrowBuf> retained = new ArrayList<>(buffers.size());
        try {
            for (ArrowBuf buffer : buffers) {
                boolean aligned = retained.size() != 1 || buffer.memoryAddress() % alignment(to) == 0;
                retained.add(aligned ? retain(buffer, to) : alignedCopy(buffer, to.getAllocator()));
            }
            // Arrow uses the null count only when the validity buffer is empty.
            to.loadFieldBuffers(new ArrowFieldNode(count, 0), retained);
        } finally {
            retained.forEach(ArrowBuf::close);
        }
    }

    /**
     * What Lance needs of a vector's second buffer, which holds its values or offsets. It aborts on a decimal that is
     * aligned only to 8 bytes, as those from an IPC stream can be.
     */
    private static int alignment(FieldVector vector) {
        return vector instanceof BaseFixedWidthVector fixed
                ? Math.max(1, Math.min(Integer.lowestOneBit(fixed.getTypeWidth()), ALIGNMENT_MAX))
                : Long.BYTES;
    }

    private static ArrowBuf alignedCopy(ArrowBuf buffer, BufferAllocator allocator) {
        ArrowBuf roomy = allocator.buffer(buffer.capacity() + ALIGNMENT_MAX);
        ArrowBuf copy = roomy.slice(Math.floorMod(-roomy.memoryAddress(), ALIGNMENT_MAX), buffer.capacity());
        copy.setBytes(0, buffer, 0, buffer.capacity());
        return copy;
    }

    /** A new reference to a buffer's memory. Arrow lets a vector hold only what is under its own root allocator. */
    private static ArrowBuf retain(ArrowBuf buffer, FieldVector holder) {
        BufferAllocator allocator = holder.getAllocator();
        if (buffer.capacity() == 0) {
            return allocator.getEmpty();
        }
        buffer.getReferenceManager().retain();
        if (allocator
                .getRoot()
                .equals(buffer.getReferenceManager().getAllocator().getRoot())) {
            return buffer;
        }
        return allocator.wrapForeignAllocation(new ForeignAllocation(buffer.capacity(), buffer.memoryAddress()) {
            @Override
            protected void release0() {
                buffer.close();
            }
        });
    }
}
