package dev.sarissa.spi;

/** The outcome of a conditional put. */
public enum PutResult {
    /** This call made the object. */
    CREATED,
    /** The path is taken, perhaps by an earlier attempt of our own. */
    EXISTS,
    /** There was no answer. The object may have been created, or may yet appear. */
    UNKNOWN
}
