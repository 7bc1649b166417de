package dev.sarissa.internal.metadata;

/**
 * Names one root. A number alone does not: once cleanup has freed it, a stalled writer can store a root there that was
 * never committed.
 */
public record RootId(long version, long nonce) {
    public RootId later(RootId other) {
        return other.version > version ? other : this;
    }
}
