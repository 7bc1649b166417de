package dev.sarissa.internal.storage.object;

/** Takes payloads out of envelopes and puts them back, without parsing them. */
public final class RawPayloads {
    private RawPayloads() {}

    public static byte[] read(Decoder in) {
        return in.raw(in.remaining());
    }

    public static Encoder write(byte[] payload) {
        return new Encoder().raw(payload, payload.length);
    }
}
