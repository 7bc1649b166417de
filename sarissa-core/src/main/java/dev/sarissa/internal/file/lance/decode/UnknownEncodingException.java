package dev.sarissa.internal.file.lance.decode;

import com.google.protobuf.MessageOrBuilder;

/** A file uses something that this reader does not know, and so must not guess at. The message names it. */
public final class UnknownEncodingException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UnknownEncodingException(String what) {
        super(what);
    }

    /** Refuses a message with a field that is not declared, since that may change what the bytes mean. */
    public static <T extends MessageOrBuilder> T known(T message) {
        if (!message.getUnknownFields().isEmpty()) {
            throw new UnknownEncodingException("the fields %s of the encoding %s"
                    .formatted(
                            message.getUnknownFields().asMap().keySet(),
                            message.getClass().getSimpleName()));
        }
        return message;
    }
}
