package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.Config;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What this release does with the ways in which a later one may extend the format. */
class ExtensionTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private static TableContext context(Table table) {
        return ((EngineTable) table).context();
    }

    @Test
    void anUnknownPropertyIsCarriedForward() {
        TableContext context = context(fixture.create(4));
        Root root = context.log().latest();
        Header header = root.header();
        Config config = header.config();
        Map<String, String> properties = new TreeMap<>(config.properties());
        properties.put("later", "value");
        Header extended = header.withConfig(new Config(
                config.maxNodeBytes(),
                config.maxChildren(),
                config.clusterFields(),
                config.summaryFields(),
                properties));
        fixture.store.put(
                context.storage().layout().root(2),
                context.storage()
                        .seal(new Root(
                                2,
                                0,
                                0,
                                List.of(),
                                root.features(),
                                root.state().withHeader(extended))));

        Table table = fixture.open();
        table.append(fixture.rows(4, 4));
        table.restore(1);
        table.prepareReplacement(Longs.schema("other"), TableOptions.defaults()).commit(List.of());
        table.cleanup(Duration.ZERO);

        assertThat(context(table).latest().header().config().properties()).containsEntry("later", "value");
    }

    @Test
    void aRootWithAnUnknownReaderFeatureMayHaveAnyLayout() {
        Table table = fixture.create(4);
        String path = context(table).storage().layout().root(2);
        Encoder root = new Encoder().number(1).text("later").number(0).text("anything at all");
        fixture.store.put(path, Envelope.seal(path, ObjectKind.ROOT, root));

        assertThatThrownBy(table::latest)
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining("later");
    }

    @Test
    void aReservedColumnNameIsRefused() {
        Table table = fixture.create(4);

        assertThatThrownBy(() -> table.addColumn(Longs.field("_sarissa_version")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("reserved");
    }
}
