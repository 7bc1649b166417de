package dev.sarissa.internal.job;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ReadFields;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Base64;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * A task as text for a party that is not trusted with files: it names rows of one version, and the rest is looked up.
 *
 * @param rows offsets in the fragment, which are written as runs
 */
public record TaskToken(long jobKey, long fragmentId, ReadStamps readStamps, RoaringBitmap rows) {
    /** The first number says whether the task found all of its columns, or a list of the absent ones follows. */
    private static final int PLAIN = 1;

    private static final int WITH_ABSENT = 2;

    /** Accepts any text, and refuses what {@link #text} cannot have made. */
    public static TaskToken parse(String text) {
        try {
            List<String> parts = List.of(text.split(":", -1));
            Decoder in = new Decoder(Base64.getUrlDecoder().decode(parts.get(0)));
            ReadFields fields = readFields(in);
            TaskToken token =
                    new TaskToken(in.fixed64(), in.number(), ReadStamps.read(in, fields), new RoaringBitmap());
            require(token.fragmentId >= 0 && token.fragmentId <= Fragment.MAX_ID && token.readStamps.version() > 0);
            for (long end = 0; in.remaining() > 0; ) {
                long start = end + in.count();
                end = start + in.count();
                require(start < end && end <= Integer.MAX_VALUE);
                token.rows.add(start, end);
            }
            require(!token.rows.isEmpty());
            return parts.size() == 1 ? token : token.part(parts.subList(1, parts.size()));
        } catch (MalformedException | IllegalArgumentException e) {
            throw malformed();
        }
    }

    /** They are not sent as a message, whose unknown fields would let the sender store any bytes in a receipt. */
    private static ReadFields readFields(Decoder in) {
        long form = in.number();
        require(form == PLAIN || form == WITH_ABSENT);
        return form == PLAIN
                ? ReadFields.getDefaultInstance()
                : ReadFields.newBuilder()
                        .addAllAbsent(in.list(in::count))
                        .setNextFieldId(in.count())
                        .build();
    }

    /** The rows at some ranges of positions, each written as its start, a hyphen and its end. */
    private TaskToken part(List<String> ranges) {
        RoaringBitmap positions = new RoaringBitmap();
        for (String range : ranges) {
            String[] ends = range.split("-", -1);
            require(ends.length == 2);
            long start = Long.parseLong(ends[0]);
            long end = Long.parseLong(ends[1]);
            require(start < end && end <= rows.getLongCardinality());
            positions.add(start, end);
        }
        return with(Ranks.select(rows, positions));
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
        ReadFields fields = readStamps.fields();
        Encoder out = fields.equals(ReadFields.getDefaultInstance())
                ? new Encoder().number(PLAIN)
                : new Encoder()
                        .number(WITH_ABSENT)
                        .numbers(fields.getAbsentList())
                        .number(fields.getNextFieldId());
        out.fixed64(jobKey).number(fragmentId);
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
