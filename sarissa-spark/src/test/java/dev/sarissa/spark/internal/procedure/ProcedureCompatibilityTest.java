package dev.sarissa.spark.internal.procedure;

import dev.sarissa.spark.internal.session.Settings;
import dev.sarissa.spark.internal.table.Warehouse;
import dev.sarissa.testing.api.Baseline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class ProcedureCompatibilityTest {
    @Test
    void theProceduresKeepWhatWasReleased() throws IOException {
        Warehouse warehouse = new Warehouse("lake", null, new Settings(Map.of()));
        List<String> lines = new ArrayList<>();
        for (Identifier id : Procedures.list(new String[0])) {
            Signature procedure = ((Signature.Bound) Procedures.find(warehouse, id)).signature();
            String name = id.name();
            lines.add(name);
            // Arguments may be given by position, and results read so.
            for (int i = 0; i < procedure.parameters().size(); i++) {
                ProcedureParameter parameter = procedure.parameters().get(i);
                lines.add("%s takes %d %s %s"
                        .formatted(
                                name, i, parameter.name(), parameter.dataType().sql()));
                if (parameter.defaultValue() == null) {
                    lines.add(name + " requires " + parameter.name());
                }
            }
            StructField[] result = StructType.fromDDL(procedure.result()).fields();
            for (int i = 0; i < result.length; i++) {
                lines.add("%s gives %d %s %s"
                        .formatted(
                                name, i, result[i].name(), result[i].dataType().sql()));
            }
        }
        Baseline.checkLines("spark-procedures", lines);
    }
}
