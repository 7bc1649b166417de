package dev.sarissa.internal.job;

import dev.sarissa.internal.metadata.FileCodec;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.List;

/** The staged files of a job with this many inputs and outputs. It refuses those that were made for other columns. */
record JobFilesCodec(int inputs, int outputs) implements EntryCodec<List<StagedFile>> {
    private static final int COUNT = FileCodec.FIRST_FREE_COLUMN;
    private static final int READ_STAMPS = COUNT + 1;
    private static final int FIRST_ROW = COUNT + 2;

    @Override
    public void write(List<StagedFile> files, BlockWriter out) {
        out.column(COUNT).list(files, file -> {
            FileCodec.writeRows(file.rows(), out);
            FileCodec.writeWritten(file.content(), out);
            out.shared(READ_STAMPS, file.readStamps(), (to, readStamps) -> readStamps.write(to));
            out.column(FIRST_ROW).number(file.firstRow());
        });
    }

    @Override
    public List<StagedFile> read(BlockReader in) {
        return in.column(COUNT).list(() -> readFile(in));
    }

    private StagedFile readFile(BlockReader in) {
        RowSet rows = FileCodec.readRows(in);
        WrittenFile content = FileCodec.readWritten(in);
        ReadStamps readStamps = in.shared(READ_STAMPS, ReadStamps::read);
        long firstRow = in.column(FIRST_ROW).number();
        if (firstRow < 0 || firstRow > (long) content.file().rows() - rows.count()) {
            throw new MalformedException("the file %s does not fit its receipt"
                    .formatted(content.file().path()));
        }
        if (!readStamps.fits(inputs, outputs) || content.bounds().size() < outputs) {
            throw new MalformedException("it holds a file with other columns than its job's");
        }
        return new StagedFile(rows, content, (int) firstRow, readStamps);
    }

    @Override
    public int weight(List<StagedFile> files) {
        return files.stream()
                .mapToInt(file -> 5 + FileCodec.weight(file.rows()) + FileCodec.weight(file.content()))
                .sum();
    }
}
