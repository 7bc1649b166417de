package dev.sarissa;

/** The table uses a format version or feature that this release does not know. */
public final class UnsupportedFeatureException extends SarissaException {
    private static final long serialVersionUID = 1;

    /** An error with this message. */
    public UnsupportedFeatureException(String message) {
        super(message, null);
    }
}
