package dev.sarissa.spi;

import dev.sarissa.InvalidInputException;
import java.text.ParseException;
import java.util.BitSet;
import java.util.ServiceLoader;
import java.util.Set;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Evaluates the SQL conditions of a filter that the core cannot, such as those that call functions. {@link ServiceLoader}
 * makes one provider for the process, when it is first needed. Several threads may call it at once.
 *
 * <p>A condition may be checked in one process and evaluated in another, and a row may be tested more than once. So a
 * provider must refuse a condition whose value depends on anything but the row.
 */
public interface FilterProvider {
    /**
     * The names of the columns that a user's condition reads, as it spells them.
     *
     * @throws ParseException with the index of the character at which the text stops being SQL
     * @throws InvalidInputException if it is not one expression over one row
     */
    Set<String> columnNames(String condition) throws ParseException;

    /**
     * Checks the types in a condition that {@link #columnNames} has taken.
     *
     * @throws InvalidInputException unless it is a boolean expression over these columns
     */
    void checkTypes(String condition, Schema columns);

    /**
     * The rows for which a condition is TRUE. It is made of checked conditions, AND, OR, NOT and parentheses.
     *
     * @throws InvalidInputException if it fails on a row
     */
    BitSet matches(String condition, VectorSchemaRoot rows);
}
