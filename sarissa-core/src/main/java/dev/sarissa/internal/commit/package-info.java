/** The one commit loop, and the log of roots that it writes to. */
@NullMarked
package dev.sarissa.internal.commit;

import org.jspecify.annotations.NullMarked;
