package dev.sarissa.spi;

import java.util.OptionalLong;

/**
 * An entry of a directory.
 *
 * @param name as {@link ObjectStore#list} gives it
 * @param size the object's bytes; nothing for a subdirectory, or if the listing does not say
 */
public record ListedName(String name, OptionalLong size) {}
