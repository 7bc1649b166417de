package dev.sarissa.internal.filter;

import java.text.ParseException;

/**
 * A part of a condition that has been parsed, but whose names and types have not been looked at. That waits for the end
 * of the condition: {@code id = '1'} compares unlike types, but {@code id = '1'::INT + 1} is SQL for the provider.
 */
@FunctionalInterface
interface Unbound<T> {
    /** Throws {@link ParseException} if, for these columns, the text means something that the core cannot evaluate. */
    T bind() throws ParseException;
}
