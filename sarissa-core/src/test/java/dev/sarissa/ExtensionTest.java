package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.UnknownFieldSet;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.job.JobCatalog;
import dev.sarissa.internal.job.JobDefinition;
import dev.sarissa.internal.metadata.Config;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.RootFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.SchemaFields;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.internal.storage.object.RawPayloads;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What this release does with the ways in which a later one may extend the format. */
class ExtensionTest {
    private static final UnknownFieldSet LATER = UnknownFieldSet.newBuilder()
            .addField(999, UnknownFieldSet.Field.newBuilder().addVarint(7).build())
            .build();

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
    void unknownTaggedFieldsOfARootAreCarriedForward() {
        edit(
                fixture.create(4),
                draft -> draft.setHeader(draft.header()
                        .withTagged(
                                RootFields.newBuilder().setUnknownFields(LATER).build())));

        Table table = fixture.open();
        table.append(fixture.rows(4, 4));
        table.publish(fixture.stageTenTimesX(table, "y"));
        table.restore(1);
        table.prepareReplacement(Longs.schema("other"), TableOptions.defaults()).commit(List.of());
        table.cleanup(Duration.ZERO);
        assertThat(context(fixture.open()).latest().header().tagged().getUnknownFields())
                .isEqualTo(LATER);
    }

    @Test
    void unknownTaggedFieldsStayWithTheirSchemaAndTheirColumn() {
        ColumnFields none = ColumnFields.getDefaultInstance();
        ColumnFields later = none.toBuilder().setUnknownFields(LATER).build();
        SchemaFields.Builder fields = SchemaFields.newBuilder().setUnknownFields(LATER);
        edit(fixture.create(4), draft -> {
            Encoder stored = draft.schema()
                    .writeColumns(new Encoder())
                    .tagged(fields.addColumns(none).addColumns(later).build());
            draft.setSchema(
                    TableSchema.read(new Decoder(stored.toByteArray())),
                    draft.header().nextFieldId());
        });

        Table table = fixture.open();
        table.publish(fixture.stageTenTimesX(table, "y"));
        ColumnFields computed = none.toBuilder()
                .setDefinition(context(table).latest().schema().require("y").definition())
                .build();
        table.createIndex("x", IndexType.BLOOM);
        table.renameColumn("x", "z");
        table.dropColumn("id");

        Decoder stored = new Decoder(
                context(fixture.open()).latest().schema().write(new Encoder()).toByteArray());
        assertThat(TableSchema.readColumns(stored).columns())
                .allMatch(column -> column.indexes().isEmpty());
        assertThat(stored.tagged(SchemaFields.parser()))
                .isEqualTo(fields.clearColumns()
                        .addColumns(later.toBuilder().setBloomFilter(true))
                        .addColumns(computed)
                        .build());
    }

    @Test
    void unknownTaggedFieldsOfAJobAreIgnored() {
        Table table = fixture.create(4);
        fixture.stageTenTimesX(table, "y");
        String path = fixture.paths("/jobs/").get(0);
        JobDefinition job = new JobCatalog(context(table).storage()).all().get(0);
        byte[] payload = context(table)
                .storage()
                .objects()
                .find(path, ObjectKind.JOB, RawPayloads::read)
                .orElseThrow();
        byte[] untagged = Arrays.copyOf(
                payload, payload.length - new Encoder().tagged(job.fields()).length());
        fixture.store.put(
                path,
                Envelope.seal(
                        path,
                        ObjectKind.JOB,
                        RawPayloads.write(untagged)
                                .tagged(job.fields().toBuilder()
                                        .setUnknownFields(LATER)
                                        .build())));

        Table other = fixture.open();
        assertThat(other.publish(other.openJob("y")).rows()).isEqualTo(4);
    }

    private static void edit(Table table, Consumer<Draft> edit) {
        context(table).committer().commit(Change.of(Operation.UPGRADE, "", draft -> {
            edit.accept(draft);
            return Effect.NONE;
        }));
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
