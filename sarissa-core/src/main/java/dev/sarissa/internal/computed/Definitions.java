package dev.sarissa.internal.computed;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.StateTest;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.proto.TaggedProtos.Baseline;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FilterFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.FunctionFields;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import dev.sarissa.internal.metadata.proto.TaggedProtos.OutputFields;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules by which a column gets a definition, and by which two functions never mix unseen. */
public final class Definitions {
    public static final String FIRST_VERSION = "1";

    /** The baseline of a definition that is not recorded yet: all that the column holds is older. */
    public static final Baseline NOT_YET = Baseline.newBuilder()
            .setFragmentId(Long.MAX_VALUE)
            .setStamp(Long.MAX_VALUE)
            .build();

    private static final int EARLIER_VERSIONS_MAX = 1000;

    private Definitions() {}

    /** What a call says about its function, beside the function itself. The version is empty if it gives none. */
    public record Claim(String version, boolean keepsValues, boolean recomputes) {}

    /** Where one of the two has no fingerprint, the rest decides alone. */
    public static List<String> differences(FunctionFields recorded, FunctionFields given) {
        List<String> differences = new ArrayList<>();
        if (!ColumnGraph.ids(recorded.getInputsList()).equals(ColumnGraph.ids(given.getInputsList()))) {
            differences.add("it read %s, and this reads %s"
                    .formatted(names(recorded.getInputsList()), names(given.getInputsList())));
        }
        if (!recorded.getFingerprint().isEmpty()
                && !given.getFingerprint().isEmpty()
                && !recorded.getFingerprint().equals(given.getFingerprint())
                && !hasSameSql(recorded, given)) {
            differences.add(recorded.getSql().isEmpty() ? "its code was another" : "its SQL was " + recorded.getSql());
        }
        if (!recorded.getFingerprint().isEmpty() && hasMovedAnOutput(recorded, given)) {
            differences.add("it wrote %s in that order".formatted(names(recorded.getOutputsList())));
        }
        if (!recorded.getDescription().equals(given.getDescription())
                && !(describesItself(recorded) && describesItself(given))) {
            differences.add(
                    recorded.getDescription().isEmpty()
                            ? "it had no description"
                            : "it was described as '%s'".formatted(recorded.getDescription()));
        }
        return differences;
    }

    /** Code may return its outputs by position. With another number of them, it could not. */
    private static boolean hasMovedAnOutput(FunctionFields recorded, FunctionFields given) {
        List<Integer> before = ColumnGraph.ids(recorded.getOutputsList());
        List<Integer> now = ColumnGraph.ids(given.getOutputsList());
        return before.size() == now.size()
                && IntStream.range(0, now.size())
                        .anyMatch(i ->
                                before.contains(now.get(i)) && !before.get(i).equals(now.get(i)));
    }

    /** Another release of an SQL parser may give the same text another fingerprint. */
    private static boolean hasSameSql(FunctionFields recorded, FunctionFields given) {
        return !recorded.getSql().isEmpty()
                && recorded.getSql().equals(given.getSql())
                && recorded.getDialect().equals(given.getDialect());
    }

    /** SQL that is its own description is judged by its fingerprint, which ignores layout. */
    private static boolean describesItself(FunctionFields function) {
        return !function.getFingerprint().isEmpty() && function.getDescription().equals(function.getSql());
    }

    private static List<String> names(List<NamedField> fields) {
        return fields.stream().map(NamedField::getName).toList();
    }

    /** The end of a refusal, which offers both ways on. */
    public static String waysOn() {
        return "If the function means the same, say keep_values (--keep-values), and all that was computed is kept. "
                + "If it does not, give a new function_version (--function-version), and it is computed again.";
    }

    /** Decides what a job will do to the definition of an output, and refuses a change that the call does not admit. */
    public static OutputFields plan(@Nullable Column column, FunctionFields function, Claim claim) {
        if (column == null || !column.isComputed()) {
            return OutputFields.newBuilder()
                    .setVersion(claim.version().isEmpty() ? FIRST_VERSION : claim.version())
                    .setOutdates(claim.recomputes() && !claim.keepsValues())
                    .build();
        }
        ColumnDefinition recorded = column.definition();
        String version = claim.version().isEmpty() ? recorded.getVersion() : claim.version();
        boolean isCurrent = version.equals(recorded.getVersion());
        List<String> differences = differences(recorded.getFunction(), function);
        if (!isCurrent && recorded.getEarlierVersionsList().contains(version) && !claim.recomputes()) {
            throw new InvalidInputException(
                    "The column '%s' has gone on from function version '%s' to '%s'. Give that one, or a new one. To go back, also say recompute (--recompute)."
                            .formatted(column.name(), version, recorded.getVersion()));
        }
        if (isCurrent && !differences.isEmpty() && !claim.keepsValues() && !claim.recomputes()) {
            throw new InvalidInputException("The column '%s' was computed by another function, of version '%s': %s. %s"
                    .formatted(column.name(), recorded.getVersion(), String.join("; ", differences), waysOn()));
        }
        return OutputFields.newBuilder()
                .setSeenRevision(recorded.getFunctionRevision())
                .setVersion(version)
                .setOutdates(!claim.keepsValues() && !(isCurrent && differences.isEmpty()))
                .build();
    }

    /** Whether a version is one that a column has never had. */
    public static boolean isNew(@Nullable Column column, String version) {
        ColumnDefinition recorded = column == null ? ColumnDefinition.getDefaultInstance() : column.definition();
        return !version.isEmpty()
                && !version.equals(FIRST_VERSION)
                && !version.equals(recorded.getVersion())
                && !recorded.getEarlierVersionsList().contains(version);
    }

    public static boolean isOf(ColumnDefinition recorded, FunctionFields function, String version) {
        return recorded.getVersion().equals(version)
                && differences(recorded.getFunction(), function).isEmpty();
    }

    /**
     * The definition that a job gives an output. It equals the recorded one if the job changes nothing.
     *
     * @param recorded the default instance if the column has none
     * @param filter null to leave the recorded one alone
     * @param now all that the column holds before the change
     */
    public static ColumnDefinition after(
            ColumnDefinition recorded,
            FunctionFields function,
            OutputFields output,
            @Nullable FilterFields filter,
            boolean keepsNulls,
            Baseline now) {
        ColumnDefinition.Builder next = recorded.toBuilder();
        if (!recorded.hasFunction()) {
            next.setAdopted(now).setKeepsNulls(keepsNulls);
        }
        if (!recorded.hasFunction() || !isOf(recorded, function, output.getVersion())) {
            List<String> earlier = Stream.concat(
                            recorded.getEarlierVersionsList().stream(), Stream.of(recorded.getVersion()))
                    .filter(version -> !version.isEmpty() && !version.equals(output.getVersion()))
                    .toList();
            next.setFunction(function)
                    .setFunctionRevision(now.getStamp())
                    .setVersion(output.getVersion())
                    .clearEarlierVersions()
                    .addAllEarlierVersions(
                            earlier.subList(Math.max(0, earlier.size() - EARLIER_VERSIONS_MAX), earlier.size()));
            if (output.getOutdates()) {
                next.setOutdated(now);
            }
        } else if (saysMore(function, recorded.getFunction())) {
            next.setFunction(function);
            if (recorded.getFunction().getFingerprint().isEmpty()
                    && !function.getFingerprint().isEmpty()) {
                next.setFunctionRevision(now.getStamp()); // The open jobs were not checked against this fingerprint.
            }
        }
        if (filter != null && !filter.equals(recorded.getFilter())) {
            next.setFilter(filter).setFilterRevision(now.getStamp());
        }
        return next.build().equals(recorded)
                ? recorded
                : next.setRevision(now.getStamp()).build();
    }

    /** Whether a description of the same function has a fingerprint at last, or newer names for its columns. */
    private static boolean saysMore(FunctionFields given, FunctionFields recorded) {
        if (given.getFingerprint().isEmpty() != recorded.getFingerprint().isEmpty()) {
            return recorded.getFingerprint().isEmpty();
        }
        return !given.getInputsList().equals(recorded.getInputsList())
                || !given.getOutputsList().equals(recorded.getOutputsList());
    }

    /**
     * Whether a new definition keeps the errors of a function, but not all its inputs. Their messages may quote such an input, and
     * neither a write to it nor its drop would remove them any more.
     */
    public static boolean orphansErrors(ColumnDefinition recorded, ColumnDefinition next) {
        return recorded.getOutdated().equals(next.getOutdated())
                && !ColumnGraph.ids(next.getFunction().getInputsList())
                        .containsAll(ColumnGraph.ids(recorded.getFunction().getInputsList()));
    }

    /** The columns that are still computed by the same call as this one. */
    public static List<NamedField> siblings(TableSchema schema, Column column) {
        ColumnDefinition definition = column.definition();
        return definition.getFunction().getOutputsList().stream()
                .filter(output -> {
                    Column other = schema.find(output.getId());
                    return other != null && isOf(other.definition(), definition.getFunction(), definition.getVersion());
                })
                .toList();
    }

    /** The columns that a definition reads, and that the table no longer has. */
    public static List<String> dropped(TableSchema schema, ColumnDefinition definition) {
        return Stream.concat(
                        definition.getFunction().getInputsList().stream(),
                        definition.getFilter().getColumnsList().stream())
                .filter(field -> schema.withRowColumns().find(StateTest.subjectOf(field.getId())) == null)
                .map(NamedField::getName)
                .distinct()
                .toList();
    }
}
