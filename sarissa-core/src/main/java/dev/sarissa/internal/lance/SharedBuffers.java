package dev.sarissa.internal.lance;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.ForeignAllocation;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/** Gives values another field's names, and another allocator, without copying them. */
final class SharedBuffers {
    private SharedBuffers() {}

    /** Makes a vector show the values of another of the same layout. Either may be closed first. */
    static void share(FieldVector from, FieldVector to) {
        List<ArrowBuf> buffers = new ArrayList<>(3);
        try {
            for (ArrowBuf buffer : from.getFieldBuffers()) {
                buffers.add(retain(buffer, to));
            }
            // The null count matters only where there is no validity buffer, and a vector with values has one.
            to.loadFieldBuffers(new ArrowFieldNode(from.getValueCount(), 0), buffers);
        } finally {
            buffers.forEach(ArrowBuf::close);
        }
        List<FieldVector> sources = from.getChildrenFromFields();
        List<FieldVector> targets = to.getChildrenFromFields();
        for (int i = 0; i < targets.size(); i++) {
            share(sources.get(i), targets.get(i));
        }
    }

    /** A new reference to a buffer's memory. Arrow lets a vector hold only what is under its own root allocator. */
    private static ArrowBuf retain(ArrowBuf buffer, FieldVector holder) {
        BufferAllocator allocator = holder.getAllocator();
        if (buffer.capacity() == 0) {
            return allocator.getEmpty();
        }
        buffer.getReferenceManager().retain();
        if (allocator.getRoot().equals(buffer.getReferenceManager().getAllocator().getRoot())) {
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
