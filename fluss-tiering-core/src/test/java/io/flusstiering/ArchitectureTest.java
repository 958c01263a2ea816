package io.flusstiering;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaModifier.PUBLIC;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.flusstiering.isolation.EngineFactory;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.annotation.PublicEvolving;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.flusstiering");

  /** The packages that a bundle keeps in its own class loader. */
  private static final String[] ISOLATED = {
    "io.flusstiering.arrow",
    "io.flusstiering.completion",
    "io.flusstiering.engine..",
    "io.flusstiering.fluss",
    "io.flusstiering.lake",
    "io.flusstiering.merge",
    "io.flusstiering.parquet",
    "io.flusstiering.upkeep",
    "io.flusstiering.verify",
    "io.flusstiering.write"
  };

  @Test
  void coreKnowsNoLakeAndNoStockTieringClass() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.paimon..",
            "org.apache.iceberg..",
            "org.apache.fluss.lake..",
            "org.apache.fluss.flink..")
        .check(CORE);
  }

  @Test
  void onlyOnePackageUsesTheInsideOfFlussClient() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.flusstiering.fluss")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.fluss.client..", "org.apache.fluss.rpc..", "org.apache.fluss.shaded..")
        .check(CORE);
  }

  @Test
  void whatFlinkLoadsNeedsNothingThatIsIsolated() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ISOLATED)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(ISOLATED)
        .orShould()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.fluss..", "org.apache.arrow..", "org.apache.parquet..")
        .check(CORE);
  }

  @Test
  void theEngineSharesOnlyRoundsAndOptionsWithTheJob() {
    noClasses()
        .that()
        .resideInAnyPackage(ISOLATED)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "io.flusstiering",
                    "io.flusstiering.cli",
                    "io.flusstiering.flink..",
                    "io.flusstiering.isolation",
                    "io.flusstiering.sql")
                .and(not(equivalentTo(EngineFactory.class))))
        .check(CORE);
  }

  @Test
  void theBuildersAndTheLakeInterfacesAreMarkedAsPublic() {
    classes()
        .that()
        .resideInAnyPackage("io.flusstiering", "io.flusstiering.lake")
        .and()
        .arePublic()
        .and()
        .areTopLevelClasses()
        .should()
        .beAnnotatedWith(PublicEvolving.class)
        .check(CORE);
  }

  @Test
  void thePublicApiNamesNoInternalType() {
    Set<String> internal =
        CORE.stream()
            .filter(type -> isMarked(type) && type.getModifiers().contains(PUBLIC))
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(PUBLIC))
            .flatMap(member -> member.getAllInvolvedRawTypes().stream())
            .filter(type -> type.getPackageName().startsWith("io.flusstiering") && !isMarked(type))
            .map(JavaClass::getName)
            .collect(Collectors.toSet());

    assertThat(internal).isEmpty();
  }

  private static boolean isMarked(JavaClass type) {
    return type.isAnnotatedWith(PublicEvolving.class)
        || type.getEnclosingClass().filter(ArchitectureTest::isMarked).isPresent();
  }
}
