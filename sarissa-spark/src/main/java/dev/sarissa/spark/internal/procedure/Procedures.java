package dev.sarissa.spark.internal.procedure;

import dev.sarissa.NotFoundException;
import dev.sarissa.spark.internal.table.Warehouse;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;

/** A catalog's procedures, in its namespace {@code system}. */
public final class Procedures {
    private static final String NAMESPACE = "system";
    private static final List<Signature> ALL = Stream.of(
                    JobProcedures.ALL, MaintenanceProcedures.ALL, LanceProcedures.ALL)
            .flatMap(List::stream)
            .toList();

    private Procedures() {}

    private static boolean isOwn(String[] namespace) {
        return namespace.length == 0 || (namespace.length == 1 && namespace[0].equalsIgnoreCase(NAMESPACE));
    }

    public static Identifier[] list(String[] namespace) {
        return ALL.stream()
                .filter(procedure -> isOwn(namespace))
                .map(procedure -> Identifier.of(new String[] {NAMESPACE}, procedure.name()))
                .toArray(Identifier[]::new);
    }

    public static UnboundProcedure find(Warehouse warehouse, Identifier name) {
        return ALL.stream()
                .filter(procedure -> isOwn(name.namespace()) && procedure.name().equalsIgnoreCase(name.name()))
                .map(procedure -> new Signature.Bound(procedure, warehouse))
                .findFirst()
                .orElseThrow(() -> new NotFoundException("There is no procedure %s. Those in '%s' are %s."
                        .formatted(
                                name,
                                NAMESPACE,
                                ALL.stream().map(Signature::name).toList())));
    }
}
