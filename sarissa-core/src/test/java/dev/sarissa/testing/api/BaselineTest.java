package dev.sarissa.testing.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The compatibility checks tell a break from an addition. */
class BaselineTest {
    private static final String RELEASED = """
            public abstract interface dev.sarissa.BatchFunction extends java.lang.Object
              public abstract long apply(long)
            public abstract interface p.Face extends java.lang.Object implements java.io.Serializable
              public abstract java.util.List names() // ()Ljava/util/List<Ljava/lang/String;>;
              public abstract void drop(java.util.Set) // (Ljava/util/Set<Ljava/lang/Long;>;)V
              public abstract varargs int take(long, java.lang.String[])
            public p.Failure extends java.lang.IllegalStateException
              public void <init>(java.lang.String)
            public final enum p.Kind extends java.lang.Enum
              public static final enum p.Kind ONE
            """;

    private static List<String> breaks(String before, String after) {
        assertThat(RELEASED).contains(before);
        return JavaChanges.breaking(
                RELEASED.lines().toList(),
                RELEASED.replace(before, after.replace("|", "\n  ")).lines().toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', textBlock = """
            take(                            @ took(                                       @ METHOD_REMOVED
            take(long                        @ take(int                                    @ METHOD_REMOVED
            int take                         @ long take                                   @ METHOD_RETURN_TYPE_CHANGED
            varargs int                      @ int                                         @ METHOD_NO_LONGER_VARARGS
            String[])                        @ String[]) throws java.io.IOException        @ METHOD_NOW_THROWS_CHECKED_EXCEPTION
            lang/String;>                    @ lang/Long;>                                 @ METHOD_RETURN_TYPE_GENERICS_CHANGED
            lang/Long;>                      @ lang/String;>                               @ METHOD_PARAMETER_GENERICS_CHANGED
            apply(long)                      @ apply(long)|public abstract void more()     @ METHOD_ADDED_TO_INTERFACE
            java.io.Serializable             @ java.lang.Cloneable                         @ INTERFACE_REMOVED
            p.Face                           @ p.Other                                     @ CLASS_REMOVED
            public p.Failure                 @ public final p.Failure                      @ CLASS_NOW_NOT_EXTENDABLE
            IllegalStateException            @ IllegalArgumentException                    @ SUPERCLASS_
            <init>(java.lang.String)         @ <init>()                                    @ CONSTRUCTOR_REMOVED
            ONE                              @ TWO                                         @ FIELD_REMOVED
            """)
    void aChangeToJavaBreaks(String before, String after, String kind) {
        assertThat(breaks(before, after)).anyMatch(found -> found.contains(": " + kind));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '@', textBlock = """
            String[])   @ String[])|public abstract void more()
            apply(long) @ apply(long)|public void byDefault()
            ONE         @ ONE|public static final enum p.Kind TWO
            """)
    void anAdditionToJavaDoesNot(String before, String after) {
        assertThat(breaks(before, after)).isEmpty();
    }

    @Test
    void everyListedMemberIsGuarded() throws IOException {
        List<String> listing = JavaListing.of(Session.class);
        assertThat(JavaChanges.breaking(listing, listing)).isEmpty();
        List<String> classes = new ArrayList<>(listing);
        // To remove a method that is inherited from Object or ArrowReader breaks nothing.
        String inherited =
                ".* (equals|hashCode|toString|final long bytesRead|readSchema|loadNextBatch|closeReadSource)\\(.*";
        classes.removeIf(line -> line.startsWith(" ") && !line.matches(inherited));
        assertThat(JavaChanges.breaking(listing, classes))
                .filteredOn(found -> found.endsWith("_REMOVED"))
                .hasSize(listing.size() - classes.size());
    }

    @Test
    void linesMayOnlyGrowAndDemandsMayOnlyShrink() {
        List<String> released = List.of("a", "a --x", "a requires --x");
        assertThat(Baseline.breaking(released, List.of("a", "a --x", "a --y", "b", "b requires --z")))
                .isEmpty();
        assertThat(Baseline.breaking(released, List.of("a", "a --y", "a requires --y")))
                .containsExactly("gone: a --x", "new: a requires --y");
    }

    @Test
    void onlyWhatTheDocsShowOrOnceShowedIsPromisedWithTheTypesInItsSignature() {
        List<String> listing = """
                public abstract interface dev.sarissa.Face extends java.lang.Object
                  public abstract dev.sarissa.Hidden hidden(long, int)
                  public abstract long old(long, int)
                  public abstract java.util.List shown() // ()Ljava/util/List<Ldev/sarissa/Face$Report;>;
                public static final dev.sarissa.Face$Report extends java.lang.Record
                  public long rows()
                public dev.sarissa.Hidden extends java.lang.Object
                  public long shown()
                """.lines().toList();
        PromisedNames docs = new PromisedNames("A `Face` is hidden.\n```java\nface.shown();\n```\n```sh\nhidden\n```");

        assertThat(docs.narrow(listing, List.of(listing.get(0), listing.get(2))))
                .isEqualTo(listing.stream()
                        .filter(line -> !line.contains("Hidden"))
                        .limit(5)
                        .toList());
        assertThat(docs.narrow(listing, List.of())).hasSize(4).noneMatch(line -> line.contains("old("));
    }
}
