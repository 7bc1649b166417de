/** Settings and options, and the sessions that a JVM shares. */
@NullMarked
package dev.sarissa.spark.internal.session;

import org.jspecify.annotations.NullMarked;
