package dev.sarissa.internal.commit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Table;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.testing.DistantStore;
import dev.sarissa.testing.TableFixture;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StoreProtocolTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    /** Each caller that drafted on the stored root would flush its overfull buffers again, only to throw that away. */
    @Test
    void callersDraftOnFlushedTreesWhileTheNextRootIsUnderWay() {
        fixture.create(4);
        Table table = fixture.session(new DistantStore(fixture.store)).open(fixture.store.location());
        TableContext context = ((EngineTable) table).context();
        StoreProtocol protocol = new StoreProtocol(context.storage(), context.log());
        int twins = 0;

        for (int round = 0; round < 6; round++) {
            Root base = requireNonNull(protocol.base(true));
            Root stored = context.log().known();
            protocol.send(base, NextRoot.build(context.storage(), base, keyedChanges(round)), true);

            assertThat(protocol.flushed(stored)).isSameAs(base);
            assertThat(protocol.confirm()).isTrue();
            twins += base.equals(stored) ? 0 : 1;
        }

        assertThat(twins).isEqualTo(4);
    }

    /** Enough that their keys overfill a buffer. */
    private static List<PendingChange> keyedChanges(int round) {
        Change nothing = Change.of(Operation.APPEND, "", draft -> Effect.NONE);
        return IntStream.range(0, 200)
                .mapToObj(i -> new PendingChange(nothing, ChangeKey.of(round + "-" + i), ""))
                .toList();
    }
}
