/**
 * The {@code sarissa} command. To add a command, extend {@link dev.sarissa.cli.Action} or {@link
 * dev.sarissa.cli.TableAction}, and list the class in {@link dev.sarissa.cli.Main}.
 */
@NullMarked
package dev.sarissa.cli;

import org.jspecify.annotations.NullMarked;
