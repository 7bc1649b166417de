/**
 * What a store, a coordinator and an SQL engine implement. A store keeps a table's objects. A coordinator orders a table's commits, in
 * place of the store's conditional put. An SQL engine evaluates what the core cannot of a filter. {@link
 * java.util.ServiceLoader} finds each by its provider.
 */
@NullMarked
package dev.sarissa.spi;

import org.jspecify.annotations.NullMarked;
