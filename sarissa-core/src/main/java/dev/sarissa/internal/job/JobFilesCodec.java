package dev.sarissa.internal.job;

import dev.sarissa.internal.object.BlockReader;
import dev.sarissa.internal.object.BlockWriter;
import dev.sarissa.internal.object.MalformedException;
import dev.sarissa.internal.tree.EntryCodec;
import java.util.List;

/** The staged files of a job with this many inputs and outputs. It refuses those that were made for other columns. */
record JobFilesCodec(int inputs, int outputs) implements EntryCodec<List<StagedFile>> {
    @Override
    public void write(List<StagedFile> files, BlockWriter out) {
        StagedFile.CODEC.write(files, out);
    }

    @Override
    public List<StagedFile> read(BlockReader in) {
        List<StagedFile> files = StagedFile.CODEC.read(in);
        for (StagedFile file : files) {
            if (!file.reading().fits(inputs, outputs) || file.content().bounds().size() < outputs) {
                throw new MalformedException("it holds a file with other columns than its job's");
            }
        }
        return files;
    }

    @Override
    public int weight(List<StagedFile> files) {
        return StagedFile.CODEC.weight(files);
    }
}
