/** The classes that the build generates from {@code src/main/protobuf}. */
package dev.sarissa.internal.metadata.proto;
