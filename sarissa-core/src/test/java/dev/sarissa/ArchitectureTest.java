package dev.sarissa;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

/** What core's classes may use. {@link PackageOrderTest} has the order of packages. */
class ArchitectureTest {
    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.sarissa");

    @Test
    void theApiReachesTheEngineOnlyToStartASession() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal..")
                .and()
                .doNotBelongToAnyOf(Session.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..internal..")
                .check(CORE);
        assertThat(CORE.get(Session.class).getMethods().stream()
                        .flatMap(method -> method.getAllInvolvedRawTypes().stream())
                        .map(JavaClass::getName))
                .noneMatch(name -> name.contains(".internal."));
    }

    @Test
    void onePackageUsesLanceAndOnlyForFiles() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal.file.lance")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.lance..")
                .check(CORE);
        noClasses()
                .that()
                .doNotHaveSimpleName("LegacyProcess")
                .should()
                .dependOnClassesThat()
                .haveFullyQualifiedName("org.lance.Dataset")
                .check(CORE);
    }

    @Test
    void timeAndRandomnessComeFromTheEnvironment() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..internal.storage.runtime", "..internal.storage")
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(Thread.class, "sleep", long.class)
                .orShould()
                .callMethod(UUID.class, "randomUUID")
                .orShould()
                .callMethod(ThreadLocalRandom.class, "current")
                .check(CORE);
    }
}
