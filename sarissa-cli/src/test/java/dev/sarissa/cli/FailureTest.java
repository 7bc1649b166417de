package dev.sarissa.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FailureTest {
    @Test
    void passwordsInQuotedArgumentsAreMasked() {
        assertThat(Failure.withoutSecrets("Unknown option: '--cordinator=postgresql://u:p@ss@h:5432/db'."))
                .isEqualTo("Unknown option: '--cordinator=postgresql://u:***@h:5432/db'.");
        assertThat(Failure.withoutSecrets("'postgresql://h/db?password=secret&user=u' at s3://bucket/a:b"))
                .isEqualTo("'postgresql://h/db?password=***&user=u' at s3://bucket/a:b");
    }

    @Test
    void passwordsWithOddCharactersAreMaskedWhole() {
        for (String login : List.of("u:a b", "u:it's", "u:1234", "u:a/b:c", "u@site:x")) {
            assertThat(Failure.withoutSecrets("Unmatched 'postgresql://" + login + "@h/db'."))
                    .isEqualTo("Unmatched 'postgresql://" + login.split(":")[0] + ":***@h/db'.");
        }
        assertThat(Failure.withoutSecrets("'?password=it's'.")).isEqualTo("'?password=***'.");
    }

    @Test
    void portsAreNoPasswords() {
        String text = "Cannot use postgresql://h:5432/db or postgresql://[::1]:5432/db as me@site.";
        assertThat(Failure.withoutSecrets(text)).isEqualTo(text);
    }

    @Test
    void aWrongCallShowsNoPasswordEvenInItsStackTrace() {
        Run run = Run.of("--verbose", "coordinator", "table", "storage", "postgresql://u:hunter2@h/db");
        assertThat(run.status()).isEqualTo(Failure.BAD_INPUT);
        assertThat(run.err()).contains("u:***@h", "    at ").doesNotContain("hunter2");
    }
}
