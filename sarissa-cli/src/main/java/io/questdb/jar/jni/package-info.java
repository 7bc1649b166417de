/** Stands in for the jar-jni library, through which Lance loads its native code. */
@NullMarked
package io.questdb.jar.jni;

import org.jspecify.annotations.NullMarked;
