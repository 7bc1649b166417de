/**
 * What a store and a coordinator implement. A store keeps a table's objects. A coordinator orders a table's commits, in
 * place of the store's conditional put. {@link java.util.ServiceLoader} finds both by their providers.
 */
@NullMarked
package dev.sarissa.spi;

import org.jspecify.annotations.NullMarked;
