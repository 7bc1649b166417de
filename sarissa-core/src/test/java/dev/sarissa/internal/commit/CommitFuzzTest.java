package dev.sarissa.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.fuzz.Fuzz;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CommitFuzzTest {
    /** A name is read as the turn that it spells, or is passed over. */
    @Test
    void tickets() {
        String sound = new Markers.Ticket(70_000, 999_999_999_999_999_999L, 250, true).name();
        Fuzz.run(500, mutator -> {
            String name = mutator.edit(sound, List.of("turn", "-", "007", "9999999999999999999", "/"));
            Markers.Ticket.parse(name)
                    .ifPresent(ticket -> assertThat(ticket.name()).isEqualTo(name.replaceAll("-0+(?=\\d)", "-")));
        });
    }

    /** The nodes themselves have checksums, so only their framing is at stake. */
    @Test
    void nodesInACoordinator() {
        byte[] sound = Mirror.pack(Map.of(new ObjectId(1, 2), new byte[200]));
        assertThatThrownBy(() -> Mirror.unpack(Arrays.copyOf(sound, 100), 7))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining("version 7");
        Fuzz.run(500, mutator -> {
            byte[] edited = mutator.edit(sound);
            assertThat(Fuzz.parse(edited.length, () -> Mirror.unpack(edited, 7)))
                    .allMatch(node -> node.getValue().length < edited.length);
        });
    }
}
