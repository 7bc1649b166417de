package dev.sarissa.sql.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.sql.input.CsvRecords.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ParsedAheadTest {
    @Test
    void aFailureComesAfterTheChunksBeforeIt() {
        Counter counter = new Counter();
        List<Long> lines = new ArrayList<>();
        assertThatThrownBy(() -> ParsedAhead.forEach(counter, row -> lines.add(row.line())))
                .cause()
                .isInstanceOf(IOException.class)
                .hasMessage("broken");
        assertThat(lines).hasSize(12).isSorted();
        assertThat(counter.closed).isTrue();
    }

    @Test
    void theParserStaysOneChunkAheadAndEndsBeforeItIsClosed() throws IOException {
        Counter counter = new Counter();
        try (ParsedAhead<Row> chunks = new ParsedAhead<>(counter)) {
            assertThat(chunks.next()).extracting(Row::line).containsExactly(0L, 1L, 2L, 3L);
        }
        assertThat(counter.count).hasValue(8);
    }

    private static final class Counter implements ParsedAhead.Parser<Row> {
        static final int FAULT = 14;

        final AtomicInteger count = new AtomicInteger();
        final AtomicBoolean closed = new AtomicBoolean();

        @Override
        public Row next() throws IOException {
            if (closed.get() || count.get() == FAULT) {
                throw new IOException("broken");
            }
            return new Row(count.getAndIncrement(), List.of(), ParsedAhead.CHUNK_CHARS / 4);
        }

        @Override
        public void close() {
            closed.set(true);
        }
    }
}
