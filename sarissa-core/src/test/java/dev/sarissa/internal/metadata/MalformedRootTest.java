package dev.sarissa.internal.metadata;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.testing.TableFixture;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Roots that are well encoded, but that contradict themselves. */
class MalformedRootTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    @Test
    void anAppendCannotReplaceAFragment() {
        TableContext context = ((EngineTable) fixture.create(8)).context();
        State sound = context.log().latest().state();
        State behind = new State(
                sound.header(),
                1,
                sound.maxStamp(),
                sound.fragments(),
                sound.columns(),
                sound.rewrites(),
                sound.jobs(),
                sound.tags(),
                sound.keys());
        fixture.store.put(
                context.storage().layout().root(2),
                context.storage().seal(new Root(2, 0, 0, List.of(), FormatFeatures.NONE, behind)));

        assertThatThrownBy(() -> fixture.open().append(fixture.rows(8, 1)))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining("id of a fragment");
    }
}
