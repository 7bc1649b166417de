package dev.sarissa.testing.api;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Narrows a {@link JavaListing} to the names that the user docs show, and the types in their signatures. */
final class PromisedNames {
    private static final Set<String> DEVELOPER_PAGES =
            Set.of("architecture.md", "benchmarks.md", "format.md", "releasing.md", "testing.md");

    private static final Pattern CODE = Pattern.compile("(?s)```(\\w*)\n(.*?)```|`([^`\n]+)`");
    private static final Pattern WORD = Pattern.compile("\\w+");
    private static final Pattern CONSTRUCTED = Pattern.compile("new \\w+");
    private static final Pattern TYPE = Pattern.compile("dev[./]sarissa[./][\\w./$]*\\w");

    private final Set<String> shown = new HashSet<>();

    /** Code in other languages names nothing of Java's, unless it gives a class in full. */
    PromisedNames(String docs) {
        CODE.matcher(docs).results().forEach(code -> {
            String text = code.group(3) != null ? code.group(3) : code.group(2);
            if (code.group(3) == null && !code.group(1).equals("java")) {
                text = found(TYPE, text).collect(Collectors.joining(" "));
            }
            Stream.concat(found(WORD, text), found(CONSTRUCTED, text)).forEach(shown::add);
        });
    }

    static PromisedNames inUserDocs() throws IOException {
        StringBuilder docs = new StringBuilder(Files.readString(Path.of("../README.md")));
        try (Stream<Path> files = Files.list(Path.of("../docs"))) {
            for (Path file : files.toList()) {
                String name = file.getFileName().toString();
                if (name.endsWith(".md") && !DEVELOPER_PAGES.contains(name)) {
                    docs.append(Files.readString(file));
                }
            }
        }
        return new PromisedNames(docs.toString());
    }

    /** The promised lines of a listing. What an earlier release promised stays, even if the docs no longer show it. */
    List<String> narrow(List<String> listing, List<String> released) {
        Map<String, List<String>> types = byType(listing);
        Map<String, List<String>> before = byType(released);
        Deque<String> reached = new ArrayDeque<>(before.keySet());
        types.keySet().stream().filter(type -> shown.contains(simple(type))).forEach(reached::add);
        Map<String, List<String>> kept = new LinkedHashMap<>();
        while (!reached.isEmpty()) {
            String type = reached.remove();
            if (types.containsKey(type) && !kept.containsKey(type)) {
                List<String> lines = promised(type, types.get(type), before.getOrDefault(type, List.of()));
                kept.put(type, lines);
                lines.stream().flatMap(line -> found(TYPE, line)).forEach(name -> reached.add(name.replace('/', '.')));
            }
        }
        return types.keySet().stream()
                .flatMap(type -> kept.getOrDefault(type, List.of()).stream())
                .toList();
    }

    /** A result is of no use without its accessors, and an interface that users implement is promised as a whole. */
    private List<String> promised(String type, List<String> lines, List<String> released) {
        String header = lines.get(0);
        boolean whole = header.contains(" extends java.lang.Record")
                || header.contains(" extends java.lang.Enum")
                || JavaChanges.IMPLEMENTED_BY_USERS.contains(type);
        Set<String> before = released.stream().skip(1).map(PromisedNames::call).collect(Collectors.toSet());
        return lines.stream()
                .filter(line -> line.equals(header)
                        || whole
                        || before.contains(call(line))
                        || shown.contains(name(line).replace("<init>", "new " + simple(type))))
                .toList();
    }

    private static String name(String member) {
        return call(member).replaceFirst("\\(.*", "");
    }

    /** A member's name and parameters, which stay the same when it gets a default or loses an exception. */
    private static String call(String member) {
        return member.replaceFirst(" (throws|//) .*", "").replaceFirst("^[^(]* ", "");
    }

    private static String simple(String type) {
        return type.replaceFirst(".*[.$]", "");
    }

    private static Map<String, List<String>> byType(List<String> listing) {
        Map<String, List<String>> types = new LinkedHashMap<>();
        List<String> lines = List.of();
        for (String line : listing) {
            if (!line.startsWith(" ")) {
                lines = new ArrayList<>();
                types.put(found(TYPE, line).findFirst().orElseThrow(), lines);
            }
            lines.add(line);
        }
        return types;
    }

    private static Stream<String> found(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(MatchResult::group);
    }
}
