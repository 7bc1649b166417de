package dev.sarissa.internal.file.lance.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sarissa.InvalidInputException;
import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.storage.object.MalformedException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Whatever is accepted as JSONB becomes one JSON value, in valid UTF-8. */
class JsonbFuzzTest {
    @Test
    void documents() {
        ObjectMapper parser = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        List<byte[]> samples = List.of(
                JsonbSamples.DOCUMENT,
                JsonbSamples.nested(6),
                JsonbSamples.scalar(1, "61e282ac22f09f9880"),
                JsonbSamples.scalar(2, "607e41eb2d66005835"),
                JsonbSamples.scalar(2, "70fffffffffffffb2e05"));
        Fuzz.run(5000, mutator -> {
            byte[] edited = mutator.edit(mutator.pick(samples));
            byte[] text;
            try {
                text = Fuzz.parse(edited.length, () -> JsonbSamples.print(edited));
            } catch (MalformedException | UnknownEncodingException e) {
                throw new InvalidInputException(e.getMessage());
            }
            assertThat(parser.readTree(UTF_8.newDecoder()
                                    .decode(ByteBuffer.wrap(text))
                                    .toString())
                            .isMissingNode())
                    .isFalse();
        });
    }
}
