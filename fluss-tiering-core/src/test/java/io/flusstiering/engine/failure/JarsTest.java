package io.flusstiering.engine.failure;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JarsTest {
  @Test
  void aClashNamesTheJarsOfTheCallerAndOfWhatItCalled() {
    Throwable clash =
        thrownIn(
            "org.apache.parquet.hadoop.ParquetReader",
            new NoSuchMethodError("'void org.apache.hadoop.fs.FileSystem.open(java.lang.String)'"));

    assertThat(Jars.advice(clash).orElseThrow())
        .containsPattern("together: \\S+/parquet-hadoop-\\S+, \\S+/hadoop-client-api-\\S+ Remove");
  }

  @Test
  void aMissingClassIsToldWithTheJarThatNeedsIt() {
    Throwable missing =
        thrownIn("org.apache.hadoop.fs.FileSystem", new NoClassDefFoundError("com/acme/Helper"));

    assertThat(Jars.advice(missing).orElseThrow())
        .contains("com.acme.Helper is missing")
        .containsPattern("needed by \\S+/hadoop-client-api-");
  }

  @Test
  void onlyMemoryOutsideTheHeapIsBlamedOnBundlesOfEndedJobs() {
    assertThat(Jars.advice(new OutOfMemoryError("Cannot reserve 4 bytes of direct buffer memory")))
        .hasValueSatisfying(advice -> assertThat(advice).contains("bundle in Flink's lib"));
    assertThat(Jars.advice(new OutOfMemoryError("Java heap space"))).isEmpty();
  }

  @Test
  void aClassThatFailedToInitializeIsNotMissing() {
    assertThat(Jars.advice(new NoClassDefFoundError("Could not initialize class a.B"))).isEmpty();
  }

  private static Throwable thrownIn(String className, Throwable failure) {
    failure.setStackTrace(new StackTraceElement[] {new StackTraceElement(className, "m", null, 1)});
    return failure;
  }
}
