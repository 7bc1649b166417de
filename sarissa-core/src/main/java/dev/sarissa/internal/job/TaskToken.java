package dev.sarissa.internal.job;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Base64;
import org.roaringbitmap.RoaringBitmap;

/**
 * A task as text for a party that is not trusted with files: it names rows of one version, and the rest is looked up.
 *
 * @param rows offsets in the fragment, which are written as runs
 */
public record TaskToken(long jobKey, long fragmentId, ReadStamps readStamps, RoaringBitmap rows) {
    private static final int FORMAT = 1;

    /** Accepts any text, and refuses what {@link #text} cannot have made. */
    public static TaskToken parse(String text) {
        try {
            Decoder in = new Decoder(Base64.getUrlDecoder().decode(text));
            require(in.number() == FORMAT);
            TaskToken token = new TaskToken(in.fixed64(), in.number(), ReadStamps.read(in), new RoaringBitmap());
            require(token.fragmentId >= 0 && token.fragmentId <= Fragment.MAX_ID && token.readStamps.version() > 0);
            for (long end = 0; in.remaining() > 0; ) {
                long start = end + in.count();
                end = start + in.count();
                require(start < end && end <= Integer.MAX_VALUE);
                token.rows.add(start, end);
            }
            require(!token.rows.isEmpty());
            return token;
        } catch (MalformedException | IllegalArgumentException e) {
            throw malformed();
        }
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw malformed();
        }
    }

    static InvalidInputException malformed() {
        return new InvalidInputException("A task is not one of this job's. Pass tasks on exactly as they were given.");
    }

    TaskToken with(RoaringBitmap other) {
        return new TaskToken(jobKey, fragmentId, readStamps, other);
    }

    public String text() {
        Encoder out = new Encoder().number(FORMAT).fixed64(jobKey).number(fragmentId);
        readStamps.write(out);
        long end = 0;
        for (long start = rows.nextValue(0); start >= 0; start = rows.nextValue((int) end)) {
            out.number(start - end);
            end = rows.nextAbsentValue((int) start);
            out.number(end - start);
        }
        return Base64.getUrlEncoder().withoutPadding().encodeToString(out.toByteArray());
    }
}
