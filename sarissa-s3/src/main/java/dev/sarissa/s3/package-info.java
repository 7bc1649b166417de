/** Tables on S3, and on servers that speak its protocol. */
@NullMarked
package dev.sarissa.s3;

import org.jspecify.annotations.NullMarked;
