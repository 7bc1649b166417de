/**
 * The {@code sarissa} command. Its arguments, JSON fields and exit statuses are API; no Java class of this module is,
 * and those that are public are so only for the launcher and for one another.
 *
 * <p>To add a command, extend {@link dev.sarissa.cli.Subcommand} or {@link
 * dev.sarissa.cli.TableAction}, and list the class in {@link dev.sarissa.cli.Main}.
 */
@NullMarked
package dev.sarissa.cli;

import org.jspecify.annotations.NullMarked;
