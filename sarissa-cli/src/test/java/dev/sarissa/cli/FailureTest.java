package dev.sarissa.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FailureTest {
    @Test
    void passwordsInQuotedArgumentsAreMasked() {
        assertThat(Failure.withoutSecrets("Unknown option: '--cordinator=postgresql://u:p@ss@h:5432/db'."))
                .isEqualTo("Unknown option: '--cordinator=postgresql://u:***@h:5432/db'.");
        assertThat(Failure.withoutSecrets("'postgresql://h/db?password=secret&user=u' at s3://bucket/a:b"))
                .isEqualTo("'postgresql://h/db?password=***&user=u' at s3://bucket/a:b");
    }
}
