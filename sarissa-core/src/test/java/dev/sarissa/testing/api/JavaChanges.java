package dev.sarissa.testing.api;

import static japicmp.model.JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE;
import static japicmp.model.JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChangeType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Has japicmp find what would break a program that is compiled, or was compiled, against a listing. */
final class JavaChanges {
    /** Only Sarissa implements its other interfaces, so those may gain methods. */
    static final Set<String> IMPLEMENTED_BY_USERS = Set.of(
            "dev.sarissa.BatchFunction",
            "dev.sarissa.work.WorkerPool",
            "dev.sarissa.spi.Coordinator",
            "dev.sarissa.spi.CoordinatorProvider",
            "dev.sarissa.spi.ObjectStore",
            "dev.sarissa.spi.StoreProvider");

    private static final Set<JApiCompatibilityChangeType> NEW_METHOD =
            Set.of(METHOD_ADDED_TO_INTERFACE, METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE);

    private JavaChanges() {}

    static List<String> breaking(List<String> released, List<String> current) {
        List<String> breaks = new ArrayList<>();
        for (JApiClass type : new JarArchiveComparator(new JarArchiveComparatorOptions())
                .compare(archive(released, "released"), archive(current, "current"))) {
            if (type.getChangeStatus() == JApiChangeStatus.NEW) {
                continue;
            }
            collect(type, "", type, breaks);
            collect(type, " superclass", type.getSuperclass(), breaks);
            type.getInterfaces().forEach(part -> collect(type, " as " + part.getFullyQualifiedName(), part, breaks));
            type.getFields().forEach(part -> collect(type, "." + part.getName(), part, breaks));
            type.getConstructors().forEach(part -> collect(type, " constructor", part, breaks));
            type.getMethods().forEach(part -> {
                collect(type, "." + part.getName(), part, breaks);
                collect(type, "." + part.getName(), part.getReturnType(), breaks);
                part.getParameters().forEach(parameter -> collect(type, "." + part.getName(), parameter, breaks));
            });
        }
        return breaks;
    }

    private static JApiCmpArchive archive(List<String> listing, String name) {
        return new JApiCmpArchive(JavaStubs.jar(listing), name, name);
    }

    private static void collect(JApiClass type, String label, JApiCompatibility part, List<String> breaks) {
        String name = type.getFullyQualifiedName();
        part.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
                .filter(change -> IMPLEMENTED_BY_USERS.contains(name) || !NEW_METHOD.contains(change.getType()))
                .forEach(change -> breaks.add(name + label + ": " + change.getType()));
    }
}
