package dev.sarissa;

import org.apache.arrow.vector.VectorSchemaRoot;

/** Computes output columns from a batch of input columns. It may be called from several threads at once. */
@FunctionalInterface
public interface BatchFunction {
    /**
     * Returns one row for each input row, in order, with the output columns by name. Their values are cast exactly to the
     * columns' types. The caller closes the result, and owns {@code input}, which is valid only
     * during the call.
     */
    VectorSchemaRoot apply(VectorSchemaRoot input) throws Exception;
}
