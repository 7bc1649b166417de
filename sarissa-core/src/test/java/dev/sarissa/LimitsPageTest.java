package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.testing.LimitsPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Ties the rows of docs/limits.md to the tests of all modules, in both directions. */
class LimitsPageTest {
    private static final Pattern TEST =
            Pattern.compile("(?s)@(?:Parameterized)?Test\\b.*?\\bvoid (\\w+)\\(|\\ndef (test_\\w+)\\(");

    @Test
    void everyRowNamesATestAndEveryTestOfALimitHasARow() throws IOException {
        Set<String> tests = new HashSet<>();
        List<String> ofLimits = new ArrayList<>();
        for (Path file : testFiles()) {
            String source = Files.readString(file);
            String owner = file.getFileName().toString().replaceAll("\\..*", "");
            List<String> own = TEST.matcher(source)
                    .results()
                    .map(test -> owner + "." + (test.group(1) == null ? test.group(2) : test.group(1)))
                    .toList();
            tests.addAll(own);
            if (owner.matches(".+LimitsTest|test_limits")) {
                ofLimits.addAll(own);
            }
        }

        List<String> named =
                LimitsPage.rows().stream().map(LimitsPage.Row::test).toList();
        assertThat(named.stream().filter(test -> !tests.contains(test)))
                .as("tests that docs/limits.md names, but that do not exist")
                .isEmpty();
        assertThat(ofLimits).isNotEmpty();
        assertThat(ofLimits.stream().filter(test -> !named.contains(test)))
                .as("tests of limits that docs/limits.md lacks")
                .isEmpty();
    }

    private static List<Path> testFiles() throws IOException {
        List<Path> roots = new ArrayList<>(List.of(Path.of("../python/tests")));
        try (Stream<Path> modules = Files.list(Path.of(".."))) {
            modules.map(module -> module.resolve("src/test/java"))
                    .filter(Files::isDirectory)
                    .forEach(roots::add);
        }
        List<Path> files = new ArrayList<>();
        for (Path root : roots) {
            try (Stream<Path> below = Files.walk(root)) {
                below.filter(file -> file.toString().matches(".*\\.(java|py)")).forEach(files::add);
            }
        }
        return files;
    }
}
