/** What an operator sees of a server: its log, its metrics and its health. */
@NullMarked
package dev.sarissa.server.internal.monitor;

import org.jspecify.annotations.NullMarked;
