package dev.sarissa.sql.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ParsedAheadTest {
    @Test
    void aFailureComesAfterTheRecordsBeforeIt() throws IOException {
        Counter counter = new Counter();
        try (ParsedAhead<Integer> numbers = new ParsedAhead<>(counter, number -> ParsedAhead.CHUNK_CHARS / 4)) {
            for (int i = 0; i < Counter.FAULT; i++) {
                assertThat(numbers.next()).isEqualTo(i);
            }
            assertThatThrownBy(numbers::next).isInstanceOf(IOException.class).hasMessage("broken");
        }
        assertThat(counter.closed).isTrue();
    }

    @Test
    void theParserStaysOneChunkAheadAndEndsBeforeItIsClosed() throws IOException {
        Counter counter = new Counter();
        try (ParsedAhead<Integer> numbers = new ParsedAhead<>(counter, number -> ParsedAhead.CHUNK_CHARS / 4)) {
            assertThat(numbers.next()).isZero();
        }
        assertThat(counter.count).hasValue(8);
    }

    private static final class Counter implements ParsedAhead.Parser<Integer> {
        static final int FAULT = 14;

        final AtomicInteger count = new AtomicInteger();
        final AtomicBoolean closed = new AtomicBoolean();

        @Override
        public Integer next() throws IOException {
            if (closed.get() || count.get() == FAULT) {
                throw new IOException("broken");
            }
            return count.getAndIncrement();
        }

        @Override
        public void close() {
            closed.set(true);
        }
    }
}
