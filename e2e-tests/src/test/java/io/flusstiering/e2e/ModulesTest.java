package io.flusstiering.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.flusstiering.FlussTiering;
import io.flusstiering.iceberg.IcebergTieringFactory;
import io.flusstiering.paimon.PaimonTieringFactory;
import io.flusstiering.playground.ClassPath;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules that span modules. Core's own are in its {@code ArchitectureTest}. */
class ModulesTest {
  private static final JavaClasses ALL =
      new ClassFileImporter()
          .importUrls(
              Stream.of(
                      FlussTiering.class,
                      PaimonTieringFactory.class,
                      IcebergTieringFactory.class,
                      ClassPath.class)
                  .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                  .toList());

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.(**)").should().beFreeOfCycles().check(ALL);
  }

  @Test
  void theLakesKnowNothingOfTheEngineOrOfFlinksJobs() {
    noClasses()
        .that()
        .resideInAnyPackage("io.flusstiering.paimon..", "io.flusstiering.iceberg..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.flusstiering.engine..", "io.flusstiering.fluss", "org.apache.flink.streaming..")
        .check(ALL);
  }
}
