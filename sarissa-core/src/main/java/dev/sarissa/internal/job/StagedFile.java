package dev.sarissa.internal.job;

import dev.sarissa.internal.format.FileCodec;
import dev.sarissa.internal.model.Patch;
import dev.sarissa.internal.model.RowSet;
import dev.sarissa.internal.model.WrittenFile;
import dev.sarissa.internal.object.BlockReader;
import dev.sarissa.internal.object.BlockWriter;
import dev.sarissa.internal.tree.EntryCodec;
import java.io.Serializable;
import java.util.List;

/** A file of output values for some rows of a fragment, in order. */
public record StagedFile(RowSet rows, WrittenFile content, Reading reading) implements Serializable {
    static final EntryCodec<List<StagedFile>> CODEC = new EntryCodec<>() {
        private static final int COUNT = FileCodec.FIRST_FREE_COLUMN;
        private static final int READING = COUNT + 1;

        @Override
        public void write(List<StagedFile> files, BlockWriter out) {
            out.column(COUNT).list(files, file -> {
                FileCodec.writeRows(file.rows, out);
                FileCodec.writeWritten(file.content, out);
                out.shared(READING, file.reading, (to, reading) -> reading.write(to));
            });
        }

        @Override
        public List<StagedFile> read(BlockReader in) {
            return in.column(COUNT)
                    .list(() -> new StagedFile(
                            FileCodec.readRows(in), FileCodec.readWritten(in), in.shared(READING, Reading::read)));
        }

        @Override
        public int weight(List<StagedFile> files) {
            return files.stream()
                    .mapToInt(file -> 4 + FileCodec.weight(file.rows) + FileCodec.weight(file.content))
                    .sum();
        }
    };

    long tag() {
        return Patch.tag(content.file());
    }
}
