package dev.sarissa.cli;

import dev.sarissa.sql.value.SqlTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads the values of a {@code --columns} option. */
final class ColumnLists {
    private ColumnLists() {}

    static List<String> names(List<String> lists, List<String> known) {
        return lists.stream().flatMap(list -> split(list, known)).toList();
    }

    /** Splits at commas that are outside double quotes. Text that is exactly a column's name stays whole. */
    private static Stream<String> split(String list, List<String> known) {
        if (known.contains(list)) {
            return Stream.of(list);
        }
        List<String> names = new ArrayList<>();
        boolean quoted = false;
        int start = 0;
        for (int i = 0; i <= list.length(); i++) {
            if (i == list.length() || (list.charAt(i) == ',' && !quoted)) {
                String name = list.substring(start, i);
                names.add(known.contains(name) ? name : SqlTypes.unquoted(name.strip()));
                start = i + 1;
            } else if (list.charAt(i) == '"'
                    && (quoted || list.substring(start).stripLeading().startsWith("\""))) {
                quoted = !quoted;
            }
        }
        return names.stream();
    }
}
