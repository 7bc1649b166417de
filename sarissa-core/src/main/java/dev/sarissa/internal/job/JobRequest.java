package dev.sarissa.internal.job;

import static java.util.Objects.requireNonNull;

import dev.sarissa.Formula;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.Snapshot;
import dev.sarissa.internal.computed.Definitions;
import dev.sarissa.internal.computed.RowFilters;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FilterFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FunctionFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import dev.sarissa.internal.write.CommittedReads;
import dev.sarissa.types.Names;
import dev.sarissa.types.PlainTypes;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.BackfillStart;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A job as its author describes it, by column names. It is immutable: each method changes a copy. */
public final class JobRequest implements JobBuilder {
    private static final int DESCRIPTION_LENGTH_MAX = 1 << 20;

    final TableContext table;
    String name;
    String description = "";
    String fingerprint = "";
    String version = "";
    String predicate = "";
    Set<Flag> flags = Set.of();
    List<String> inputs = List.of();
    List<Output> outputs = List.of();
    List<Formula> formulas = List.of();
    List<TableJob> upstreams = List.of();

    @Nullable
    RootContent start;

    /** The definition that a refresh follows. Its names go before the table's, and its filter before none. */
    ColumnDefinition recorded = ColumnDefinition.getDefaultInstance();

    enum Flag {
        RECOMPUTE,
        KEEP_VALUES,
        RETRY_FAILED,
        ONE_OFF
    }

    /** An output column, with its type unless the table is to supply that. */
    record Output(String name, @Nullable Field field) {}

    private JobRequest(TableContext table, String name) {
        this.table = table;
        this.name = name;
    }

    public static JobRequest named(TableContext table, String name) {
        return new JobRequest(table, Names.check("job", name));
    }

    /** It takes the name of an open job that does the same, so that what that has staged is not computed again. */
    public static JobRequest refreshing(TableContext table, String columnName) {
        RootContent latest = table.latest();
        Column column = latest.schema().requireComputed(columnName);
        ColumnDefinition definition = column.definition();
        List<String> dropped = Definitions.dropped(latest.schema(), definition);
        if (!dropped.isEmpty()) {
            throw new InvalidInputException(
                    "'%s' can no longer be refreshed, since %s has been dropped. Once that is restored, backfill '%1$s' with keep_values (--keep-values) to read it again. Or backfill it with another function."
                            .formatted(column.name(), dropped));
        }
        FunctionFields function = definition.getFunction();
        List<NamedField> siblings = Definitions.siblings(latest.schema(), column);
        List<String> written = siblings.stream().map(NamedField::getName).toList();
        List<String> presentNames = siblings.stream()
                .map(output ->
                        requireNonNull(latest.schema().find(output.getId())).name())
                .toList();
        JobRequest request = new JobRequest(table, BackfillRun.jobName(presentNames));
        request.recorded = definition;
        request.description = function.getDescription();
        request.fingerprint = function.getFingerprint();
        request.version = definition.getVersion();
        request.inputs =
                function.getInputsList().stream().map(NamedField::getName).toList();
        request.outputs =
                written.stream().map(output -> new Output(output, null)).toList();
        if (!function.getSql().isEmpty()) {
            request.formulas = List.of(new Formula(
                    written.get(0),
                    request.inputs,
                    function.getDialect(),
                    function.getSql(),
                    function.getFingerprint()));
        }
        Jobs.openDefinitions(new JobCatalog(table.storage()), latest).stream()
                .filter(open -> new JobMatch(request, open, latest).isTheSameWork())
                .findFirst()
                .ifPresent(open -> request.name = open.name());
        return request;
    }

    private JobRequest with(Consumer<JobRequest> change) {
        JobRequest copy = new JobRequest(table, name);
        copy.description = description;
        copy.fingerprint = fingerprint;
        copy.version = version;
        copy.predicate = predicate;
        copy.flags = flags;
        copy.inputs = inputs;
        copy.outputs = outputs;
        copy.formulas = formulas;
        copy.upstreams = upstreams;
        copy.start = start;
        copy.recorded = recorded;
        change.accept(copy);
        return copy;
    }

    private JobRequest with(Flag flag) {
        return with(copy -> copy.flags = Set.copyOf(plus(flags, Stream.of(flag))));
    }

    boolean has(Flag flag) {
        return flags.contains(flag);
    }

    private static <T> List<T> plus(Collection<T> items, Stream<T> more) {
        return Stream.concat(items.stream(), more).toList();
    }

    @Override
    public JobBuilder reads(String... columns) {
        return with(copy -> copy.inputs = plus(inputs, Stream.of(columns)));
    }

    @Override
    public JobBuilder after(Job... upstream) {
        return with(copy -> copy.upstreams = plus(upstreams, Stream.of(upstream).map(job -> TableJob.of(table, job))));
    }

    @Override
    public JobBuilder writes(Field... columns) {
        return with(copy -> copy.outputs =
                plus(outputs, Stream.of(columns).map(field -> new Output(field.getName(), PlainTypes.of(field)))));
    }

    @Override
    public JobBuilder writes(String... columns) {
        return with(copy -> copy.outputs = plus(outputs, Stream.of(columns).map(column -> new Output(column, null))));
    }

    @Override
    public JobBuilder recompute() {
        return with(Flag.RECOMPUTE);
    }

    @Override
    public JobBuilder where(String text) {
        if (text.isBlank()) {
            throw new InvalidInputException("A job's filter is empty. Give a predicate, or none.");
        }
        return with(copy -> copy.predicate = checkLength("filter", text));
    }

    @Override
    public JobBuilder describedAs(String text) {
        return with(copy -> copy.description = checkLength("description", text));
    }

    private static String checkLength(String what, String text) {
        if (text.length() > DESCRIPTION_LENGTH_MAX) {
            throw new InvalidInputException(
                    "A job's %s can have at most %d characters.".formatted(what, DESCRIPTION_LENGTH_MAX));
        }
        return text;
    }

    @Override
    public JobBuilder fingerprint(String digest) {
        if (!recorded.getFunction().getSql().isEmpty()) {
            throw new InvalidInputException(
                    "'%s' is computed by SQL, which a refresh runs itself. Give no function for it."
                            .formatted(outputs.get(0).name()));
        }
        return with(copy -> copy.fingerprint = digest.isEmpty() ? "" : Names.check("fingerprint", digest));
    }

    @Override
    public JobBuilder computes(Formula formula) {
        checkLength("SQL", formula.sql());
        return with(copy -> copy.formulas = plus(formulas, Stream.of(formula)));
    }

    @Override
    public JobBuilder functionVersion(String text) {
        return with(copy -> copy.version = Names.check("function version", text));
    }

    @Override
    public JobBuilder keepValues() {
        return with(Flag.KEEP_VALUES);
    }

    @Override
    public JobBuilder retryFailed() {
        return with(Flag.RETRY_FAILED);
    }

    @Override
    public JobBuilder oneOff() {
        return with(Flag.ONE_OFF);
    }

    @Override
    public JobBuilder on(Snapshot snapshot) {
        return with(copy -> copy.start = CommittedReads.content(table, snapshot));
    }

    @Override
    public Optional<BackfillReport> upToDate() {
        return new JobAdmission(checked()).upToDate();
    }

    @Override
    public Job begin() {
        return new JobAdmission(checked()).begin();
    }

    @Override
    public BackfillStart start(BackfillOptions options) {
        return new JobAdmission(checked()).start(options);
    }

    private JobRequest checked() {
        if (outputs.isEmpty()) {
            throw new InvalidInputException("Job '%s' writes no column. Name at least one.".formatted(name));
        }
        Names.checkDistinct(inputs);
        Names.checkDistinct(outputNames());
        for (Formula formula : formulas) {
            if (!outputNames().contains(formula.column()) || !inputs.containsAll(formula.inputs())) {
                throw new InvalidInputException(
                        "The formula for '%s' has a column that job '%s' lacks.".formatted(formula.column(), name));
            }
        }
        return this;
    }

    List<String> outputNames() {
        return outputs.stream().map(Output::name).toList();
    }

    boolean isOneOff() {
        return has(Flag.ONE_OFF) || !Collections.disjoint(inputs, outputNames());
    }

    Definitions.Claim claim() {
        return new Definitions.Claim(version, has(Flag.KEEP_VALUES), has(Flag.RECOMPUTE));
    }

    /** The column that a refresh means by a name, whichever has that name now. */
    Optional<NamedField> recordedAs(String column) {
        FunctionFields function = recorded.getFunction();
        return Stream.concat(function.getInputsList().stream(), function.getOutputsList().stream())
                .filter(field -> field.getName().equals(column))
                .findFirst();
    }

    /** The table's column that a name of this request stands for. */
    @Nullable
    Column find(Content content, String column) {
        TableSchema schema = content.schema().withRowColumns();
        return recordedAs(column)
                .map(field -> Optional.ofNullable(schema.find(field.getId())).map(found -> found.named(column)))
                .orElseGet(() -> Optional.ofNullable(schema.find(column)))
                .orElse(null);
    }

    /** The default instance if it has none. */
    FilterFields filter(Content content) {
        return predicate.isEmpty() ? recorded.getFilter() : RowFilters.record(predicate, content.schema());
    }

    /**
     * The function of one output, with positions for ids.
     *
     * @param written the names of the outputs, in the job's order
     */
    FunctionFields function(String output, List<String> written) {
        Formula formula = formulas.stream()
                .filter(one -> one.column().equals(output))
                .findFirst()
                .orElse(null);
        FunctionFields.Builder function = FunctionFields.newBuilder()
                .addAllInputs(positions(formula == null ? inputs : formula.inputs(), inputs))
                .addAllOutputs(positions(formula == null ? written : List.of(output), written));
        return formula == null
                ? function.setDescription(description)
                        .setFingerprint(fingerprint)
                        .build()
                : function.setDescription(formula.sql())
                        .setSql(formula.sql())
                        .setDialect(formula.dialect())
                        .setFingerprint(formula.fingerprint())
                        .build();
    }

    private static List<NamedField> positions(List<String> names, List<String> all) {
        return names.stream()
                .map(name -> NamedField.newBuilder()
                        .setId(all.indexOf(name))
                        .setName(name)
                        .build())
                .toList();
    }
}
