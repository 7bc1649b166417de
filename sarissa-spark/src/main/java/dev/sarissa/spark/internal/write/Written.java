package dev.sarissa.spark.internal.write;

import dev.sarissa.NewFragment;
import dev.sarissa.work.RowEditor;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** What a task wrote. The driver commits the messages of the attempts that Spark chose, and no other's. */
record Written(List<NewFragment> fragments, RowEditor.@Nullable Result edits) implements WriterCommitMessage {

    /** A task that failed left no message. */
    private static Stream<Written> all(WriterCommitMessage[] messages) {
        return Stream.of(messages).filter(Objects::nonNull).map(Written.class::cast);
    }

    static List<NewFragment> fragments(WriterCommitMessage[] messages) {
        return all(messages).flatMap(written -> written.fragments.stream()).toList();
    }

    static List<RowEditor.Result> edits(WriterCommitMessage[] messages) {
        return all(messages)
                .flatMap(written -> Stream.ofNullable(written.edits))
                .toList();
    }
}
