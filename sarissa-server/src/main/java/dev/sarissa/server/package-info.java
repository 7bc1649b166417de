/** An Arrow Flight service for the tables under one root. Start with {@link dev.sarissa.server.SarissaServer}. */
@NullMarked
package dev.sarissa.server;

import org.jspecify.annotations.NullMarked;
