/**
 * Sarissa's public API. Start at {@link dev.sarissa.Session}.
 *
 * <p>A program that uses the names that the manual shows keeps working in later releases, within these rules:
 *
 * <ul>
 *   <li>Interfaces may gain methods. Implement only {@link dev.sarissa.BatchFunction} and {@link
 *       dev.sarissa.work.WorkerPool}.
 *   <li>Records may gain components. Read them through their accessors, and make options from their factories.
 *   <li>Enums may gain constants, and exceptions subclasses.
 *   <li>What is {@link java.io.Serializable} travels between processes of one release. It is no storage format.
 *   <li>All Sarissa jars on a class path are of one release. Packages named {@code internal} are no API.
 * </ul>
 */
@NullMarked
package dev.sarissa;

import org.jspecify.annotations.NullMarked;
