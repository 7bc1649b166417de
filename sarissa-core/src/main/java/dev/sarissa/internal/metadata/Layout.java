package dev.sarissa.internal.metadata;

import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * The paths of one table's metadata. All but the identity lie under the table's id, so a writer of a dropped table
 * cannot touch a new table at the same location.
 */
public record Layout(ObjectId tableId) {
    public static final String DIRECTORY = "_sarissa";

    /** Names the table that lives here. Creating it is what creates a table. */
    public static final String IDENTITY = DIRECTORY + "/table";

    /** Roots are grouped, so that two short listings find the latest of any number. */
    public static final int VERSIONS_PER_GROUP = 1000;

    public String directory() {
        return DIRECTORY + "/" + tableId;
    }

    public String versions() {
        return directory() + "/versions";
    }

    public String group(long group) {
        return versions() + "/" + group;
    }

    public String root(long version) {
        return group(version / VERSIONS_PER_GROUP) + "/" + version;
    }

    /** Holds the retention floor, and the commit tickets of starved writers. */
    public String markers() {
        return directory() + "/marks";
    }

    /** The marker of a table that has had its identity. */
    public String created() {
        return markers() + "/created";
    }

    /** Holds tree nodes, large schemas, bitmaps and row maps. */
    public String objects() {
        return directory() + "/objects";
    }

    /** Holds a directory of definitions for each job name. */
    public String jobs() {
        return directory() + "/jobs";
    }

    /** Holds a directory of pins and receipts for each job. */
    public String staging() {
        return directory() + "/staging";
    }

    /** The tables that have metadata at a location, whatever its identity says. */
    public static List<ObjectId> tableIds(ObjectStore store) {
        try (Stream<String> names = store.list(DIRECTORY)) {
            return names.flatMap(Layout::id).toList();
        }
    }

    /** The id that a directory is named by, if it is. */
    public static Stream<ObjectId> id(String name) {
        return ObjectId.parse(name.replace("/", "")).stream();
    }

    /** The number that a file or directory is named by, if it is. */
    public static OptionalLong number(String name) {
        int length = name.endsWith("/") ? name.length() - 1 : name.length();
        for (int i = 0; i < length; i++) {
            if (name.charAt(i) < '0' || name.charAt(i) > '9') {
                return OptionalLong.empty();
            }
        }
        return length == 0 || length > 18 ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(name, 0, length, 10));
    }
}
