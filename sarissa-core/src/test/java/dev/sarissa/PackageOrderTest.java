package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Packages depend one way, in every module. This reads sources, as the other modules are built after this one. That
 * misses no cycle: a class reaches a package that it does not name only through one that does.
 */
class PackageOrderTest {
    private static final Path ROOT = Path.of("..");
    private static final String API = "dev.sarissa";
    private static final String INTERNAL = "dev.sarissa.internal.";
    private static final Pattern PACKAGE = Pattern.compile("(?m)^package ([\\w.]+);");
    private static final Pattern COMMENT = Pattern.compile("(?ms)^\\s*/\\*.*?\\*/");
    private static final Pattern REFERENCE = Pattern.compile("\\b(dev\\.sarissa(?:\\.[a-z0-9]+)*)\\.[A-Z]\\w*");
    private static final Pattern QUOTED = Pattern.compile("`([a-z.]+)`");

    /** An API both starts its implementation and holds the types that this returns. Each such loop is cut here. */
    private static final Map<String, String> CUTS = Map.of(
            "dev.sarissa.internal.engine.Engine",
            API,
            "dev.sarissa.spi.ObjectStore",
            API,
            "dev.sarissa.work",
            API,
            "dev.sarissa.spark.BackfillResult",
            "dev.sarissa.spark.internal.*",
            "dev.sarissa.spark.BackfillFailedException",
            "dev.sarissa.spark.internal.*");

    private static final Map<String, Set<String>> USES = new TreeMap<>();
    private static final Set<String> CORE = new TreeSet<>();

    @BeforeAll
    static void readSources() throws IOException {
        try (Stream<Path> entries = Files.list(ROOT)) {
            for (Path sources : entries.map(module -> module.resolve("src/main/java"))
                    .filter(Files::isDirectory)
                    .toList()) {
                readModule(sources);
            }
        }
    }

    private static void readModule(Path sources) throws IOException {
        try (Stream<Path> files = Files.walk(sources)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".java")).toList()) {
                String from = readClass(Files.readString(file));
                if (sources.startsWith(ROOT.resolve("sarissa-core"))) {
                    CORE.add(from);
                }
            }
        }
    }

    private static String readClass(String source) {
        String from =
                PACKAGE.matcher(source).results().findFirst().orElseThrow().group(1);
        Set<String> used = USES.computeIfAbsent(from, name -> new TreeSet<>());
        for (Matcher to = REFERENCE.matcher(COMMENT.matcher(source).replaceAll("")); to.find(); ) {
            if (!to.group(1).equals(from)
                    && !from.matches(CUTS.getOrDefault(to.group(), CUTS.getOrDefault(to.group(1), "")))) {
                used.add(to.group(1));
            }
        }
        return from;
    }

    @Test
    void noModuleHasACycle() {
        assertThat(USES)
                .containsKeys(API, "dev.sarissa.cli", "dev.sarissa.server", "dev.sarissa.spark", "dev.sarissa.bench");
        Map<String, Set<String>> left = new TreeMap<>(USES);
        for (boolean removed = true; removed; ) {
            removed = left.values().removeIf(used -> used.stream().noneMatch(left::containsKey));
        }
        assertThat(left).as("the packages in a cycle, or above one").isEmpty();
    }

    /** A name that two classes share is ambiguous in a search, a stack trace and a conversation. */
    @Test
    void noTwoClassesShareAName() throws IOException {
        List<String> names = new ArrayList<>();
        try (Stream<Path> entries = Files.list(ROOT)) {
            for (Path sources : entries.map(module -> module.resolve("src"))
                    .filter(Files::isDirectory)
                    .toList()) {
                try (Stream<Path> files = Files.walk(sources)) {
                    files.map(file -> file.getFileName().toString())
                            .filter(name -> name.matches("[A-Z]\\w*\\.java"))
                            .forEach(names::add);
                }
            }
        }
        assertThat(names).contains("Table.java", "Main.java").doesNotHaveDuplicates();
    }

    @Test
    void coreFollowsTheOrderInTheManual() throws IOException {
        List<String> order = new ArrayList<>(List.of(API));
        Files.readAllLines(ROOT.resolve("docs/architecture.md")).stream()
                .dropWhile(line -> !line.startsWith("| Package |"))
                .takeWhile(line -> line.startsWith("|"))
                .flatMap(row ->
                        QUOTED.matcher(row.substring(0, row.indexOf('|', 1))).results())
                .map(name -> name.group(1))
                .forEach(name -> order.add(name.startsWith(API) ? name : INTERNAL + name));

        assertThat(order).containsExactlyInAnyOrderElementsOf(CORE);
        for (int i = 0; i < order.size(); i++) {
            assertThat(USES.get(order.get(i))).as("what %s uses", order.get(i)).isSubsetOf(order.subList(0, i));
        }
    }
}
