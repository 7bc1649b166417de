package dev.sarissa.cli.internal.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;

class CorpusTest {
    @Test
    void valuesSpanTheSizesThatTheBenchmarksState() throws IOException {
        IntSummaryStatistics chars = new IntSummaryStatistics();
        IntSummaryStatistics tokens = new IntSummaryStatistics();
        IntSummaryStatistics imageBytes = new IntSummaryStatistics();
        List<CorpusColumn> columns = List.of(CorpusColumn.TEXT, CorpusColumn.TOKENS, CorpusColumn.IMAGE);
        try (BufferAllocator allocator = new RootAllocator();
                ArrowReader rows = new Corpus(Passages.ofManual()).read(allocator, columns, 500)) {
            while (rows.loadNextBatch()) {
                VectorSchemaRoot batch = rows.getVectorSchemaRoot();
                for (int row = 0; row < batch.getRowCount(); row++) {
                    chars.accept(((String) CorpusValues.get(batch.getVector(0), row)).length());
                    tokens.accept(((int[]) CorpusValues.get(batch.getVector(1), row)).length);
                    if (CorpusValues.get(batch.getVector(2), row) instanceof byte[] image) {
                        imageBytes.accept(image.length);
                    }
                }
            }
        }
        assertThat(chars.getMin()).isBetween(200, 300);
        assertThat(chars.getMax()).isBetween(3000, 4000);
        assertThat(tokens.getMin()).isBetween(50, 75);
        assertThat(tokens.getMax()).isBetween(750, 1000);
        assertThat(imageBytes.getCount()).isEqualTo(490);
        assertThat(imageBytes.getMin()).isBetween(6000, 7000);
        assertThat(imageBytes.getMax()).isEqualTo(5_000_000);
    }
}
