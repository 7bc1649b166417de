package dev.sarissa.internal.commit;

import static dev.sarissa.testing.LimitsPage.assertRefused;
import static dev.sarissa.testing.LimitsPage.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.ColumnPointer;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Settled;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.tree.TreeShape;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Limits that take billions of commits to reach, so each test starts its counter near the end. */
class IdLimitsTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    @Test
    void fieldIds() {
        int max = (int) value("Columns in a table's life");
        Table table = fixture.create(4);
        TableContext context = ((EngineTable) table).context();
        Change skip = Change.of(Operation.ADD_COLUMN, "", draft -> {
            draft.setSchema(draft.schema(), max);
            return Effect.NONE;
        });
        context.committer().commit(skip, ChangeKey.of("skip"));

        table.publish(fixture.stageTenTimesX(table, "last"));
        assertThat(Longs.values(table.latest().scan().where("last > 10").select("last")))
                .containsExactly(20L, 30L);

        String words = "all of its " + max;
        assertRefused(words, () -> table.addColumn(Longs.field("more")));
        assertRefused(words, () -> table.publish(fixture.stageTenTimesX(table, "more")));
        assertRefused(
                words,
                () -> table.prepareReplacement(Longs.schema("more"), TableOptions.defaults())
                        .commit(List.of()));
    }

    @Test
    void patchSlots() {
        Table table = fixture.create(4);
        fixture.set(table, "x", 7, "id = 0");
        fixture.set(table, "x", 7, "id = 1");
        TableContext context = ((EngineTable) table).context();
        List<Patch> patches =
                context.latest().patches(context.latest().schema().require("x").id(), 0);
        TreeShape shape = context.latest().header().config().minorShape();
        Supplier<ObjectId> ids = context.storage().ids(ObjectId.NO_OWNER, 0);
        TreeWriter<Patch> manifest = new TreeWriter<>(context.storage().manifest(null), shape, ids);
        manifest.set(value("Writes to a column of one fragment") - 1, patches.get(0));

        ManifestDraft draft = new ManifestDraft(
                context.storage(),
                new ColumnPointer(1, manifest.tree().toSubtree(ids.get(), shape), null, Settled.NOTHING),
                context.latest().header().config(),
                1,
                ids);

        assertThat(draft.patches(0)).containsExactly(patches.get(0));
        assertRefused("no more patches", () -> draft.setPatches(0, patches));
    }
}
