package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.proto.FileProtos.PageMetadata;
import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.file.lance.range.Rounds;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.function.IntPredicate;

/** A page's row count, and where its buffers lie in the file. */
record PageBuffers(PageMetadata metadata) {
    int rows() {
        return (int) metadata.getRows();
    }

    int count() {
        return metadata.getBufferOffsetsCount();
    }

    long offset(int buffer) {
        return metadata.getBufferOffsets(buffer);
    }

    long size(int buffer) {
        return metadata.getBufferSizes(buffer);
    }

    void require(int count) {
        if (count() != count) {
            throw new MalformedException("a page has %d buffers instead of %d".formatted(count(), count));
        }
    }

    /** Where the first of them starts. A writer puts them side by side. */
    long start() {
        return count() == 0 ? 0 : offset(0);
    }

    long end() {
        return count() == 0 ? 0 : offset(count() - 1) + size(count() - 1);
    }

    void want(IntPredicate wanted, Rounds rounds) {
        for (int buffer = 0; buffer < count(); buffer++) {
            if (wanted.test(buffer)) {
                rounds.want(offset(buffer), size(buffer));
            }
        }
    }

    /** A copy of a buffer, which the caller may keep. */
    Slice read(int buffer, FileBytes in) {
        return Slice.of(in.copy(offset(buffer), size(buffer)));
    }
}
