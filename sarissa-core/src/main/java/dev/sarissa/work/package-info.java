/**
 * What a connector needs to spread a table's work over its own threads or machines. A driver plans and commits. Its
 * workers get serializable tasks and writers, which read no metadata. The promises of {@link dev.sarissa} hold here.
 */
@NullMarked
package dev.sarissa.work;

import org.jspecify.annotations.NullMarked;
