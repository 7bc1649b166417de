package dev.sarissa.testing.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** Holds a promised surface to its listing in config/api. Under scripts/record-api it then writes the listing anew. */
public final class Baseline {
    private static final String REQUIRES = " requires ";

    private Baseline() {}

    /** Checks a module's public classes, given by any in its top package. Only those that the docs show are recorded. */
    public static void checkJava(String name, Class<?> member) throws IOException {
        List<String> current = JavaListing.of(member);
        PromisedNames promised = PromisedNames.inUserDocs();
        check(name, current, JavaChanges::breaking, released -> promised.narrow(current, released));
    }

    /** Checks a surface of which each line states one thing that a user may rely on, or must give. */
    public static void checkLines(String name, Collection<String> lines) throws IOException {
        List<String> current = lines.stream().distinct().sorted().toList();
        check(name, current, Baseline::breaking, released -> current);
    }

    /** Lines may be added and not removed. For "A requires B" it is the other way round, unless A is new. */
    static List<String> breaking(List<String> released, List<String> current) {
        List<String> breaks = new ArrayList<>();
        released.stream()
                .filter(line -> !line.contains(REQUIRES) && !current.contains(line))
                .forEach(line -> breaks.add("gone: " + line));
        current.stream()
                .filter(line -> line.contains(REQUIRES) && !released.contains(line))
                .filter(line -> released.contains(line.substring(0, line.indexOf(REQUIRES))))
                .forEach(line -> breaks.add("new: " + line));
        return breaks;
    }

    private static void check(
            String name,
            List<String> current,
            BiFunction<List<String>, List<String>, List<String>> breaking,
            UnaryOperator<List<String>> recorded)
            throws IOException {
        assertThat(current).isNotEmpty();
        Path file = Path.of("../config/api", name + ".txt");
        boolean recording = System.getenv("SARISSA_RECORD_API") != null;
        if (!recording || Files.exists(file)) {
            assertThat(file).as("the baseline, which scripts/record-api writes").exists();
            assertThat(breaking.apply(Files.readAllLines(file), current))
                    .as("changes that break %s; see docs/releasing.md", file)
                    .isEmpty();
        }
        if (recording) {
            Files.createDirectories(file.getParent());
            Files.write(file, recorded.apply(Files.exists(file) ? Files.readAllLines(file) : List.of()));
        }
    }
}
