package io.flusstiering.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobOptionsTest {
  @ParameterizedTest
  @CsvSource({
    "table, tables",
    "savemode, save-mode",
    "bootstrap.servers, fluss.bootstrap.servers",
    "fluss.bootstrap.server, fluss.bootstrap.servers",
    "datalake.fromat, datalake.format",
    "warehouse, datalake.paimon.warehouse"
  })
  void anUnknownOptionNamesTheNearestKnownOne(String typed, String meant) {
    assertThatThrownBy(() -> mirror(typed, "x"))
        .isInstanceOf(TieringException.class)
        .hasMessage("Unknown option '%s'. Did you mean '%s'?", typed, meant);
  }

  @ParameterizedTest
  @CsvSource({
    "datalake.iceberg.warehouse, /x, write 'datalake.paimon.warehouse'",
    "datalake.format, '', is missing",
    "bounded, yes, true or false",
    "save-mode, replace, error-if-exists",
    "save-mode, overwrite, Set 'bounded' to true",
    "freshness, 30, with its unit",
    "freshness, 0 s, above zero",
    "round.max-rows, many, whole number",
    "round.max-rows, 0, above zero",
    "reader.memory, 256, at least 1 mb",
    "tables, orders, database.table",
    "tables, '', database.table",
    "startup, 2027-01-31 08:00, with its zone",
    "startup, 20270131, with its zone",
    "path, '', is empty",
    "fluss.bootstrap.servers, '', is missing"
  })
  void aWrongValueNamesItsOptionAndTheFix(String key, String value, String advice) {
    assertThatThrownBy(() -> mirror(key, value)).hasMessageContainingAll("'" + key + "'", advice);
  }

  @Test
  void onePlaceTakesOneTable() {
    assertThatThrownBy(() -> mirror("tables", "shop.*", "path", "/t"))
        .hasMessageContaining("'tables' must name exactly one");
    assertThatThrownBy(() -> mirror("path", "/t", "target.table", "t"))
        .hasMessageContaining("Give only one");
  }

  @Test
  void theServiceRefusesAMirrorsOptions() {
    Map<String, String> given =
        Map.of("fluss.bootstrap.servers", "h:1", "datalake.format", "paimon", "bounded", "true");
    assertThatThrownBy(() -> new JobOptions(given)).hasMessageContaining("is for mirrors");
  }

  @Test
  void ourOwnNamesAndWordsAreTakenInAnySpelling() {
    JobOptions options =
        mirror("BOUNDED", " True ", "save_mode", "ERROR_IF_EXISTS", "Freshness", "2min");
    assertThat(options.isExport()).isTrue();
    assertThat(options.get(Options.SAVE_MODE)).isEqualTo(SaveMode.ERROR_IF_EXISTS);
    assertThat(options.get(Options.FRESHNESS)).isEqualTo(Duration.ofMinutes(2));
  }

  @Test
  void prefixedOptionsArePassedOnAsTheyAre() {
    JobOptions options =
        mirror("datalake.paimon.s3.Secret_Key", " a b ", "target.option.file.format", "orc");
    assertThat(options.lakeOptions()).isEqualTo(Map.of("s3.Secret_Key", " a b "));
    assertThat(options.tableOptions()).isEqualTo(Map.of("file.format", "orc"));
    assertThat(options.flussOptions()).isEqualTo(Map.of("bootstrap.servers", "h:1"));
  }

  @Test
  void listsAreSplitOutsideParentheses() {
    JobOptions options = mirror("partition-by", "bucket(8, id); `day`,", "tables", "a.b, c.*");
    assertThat(options.findList(Options.PARTITION_BY).orElseThrow())
        .containsExactly("bucket(8, id)", "day");
    assertThat(options.tables())
        .containsExactly(new TablePattern("a", "b"), new TablePattern("c", "*"));
  }

  @Test
  void onlyTheStarOfAPatternIsSpecial() {
    TablePattern pattern = new TablePattern("sh+p", "or*s");
    assertThat(pattern.matches("sh+p", "orders", false)).isTrue();
    assertThat(pattern.matches("shhp", "orders", false)).isFalse();
    assertThat(pattern.matches("sh+p", "orders_2", false)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2027-01-31T08:00:00Z",
        "2027-01-31 09:00 +01:00",
        "2027-01-31T00:00:00-0800",
        "2027-01-31 08:00:00 UTC",
        "1801382400000"
      })
  void aStartupTimeMeansTheSameInAnyZone(String time) {
    assertThat(mirror("startup", time).startup())
        .isEqualTo(new Startup.At(Instant.parse("2027-01-31T08:00:00Z")));
  }

  @Test
  void secretsAreRedacted() {
    JobOptions options =
        mirror("fluss.client.security.sasl.password", "hunter2", "datalake.paimon.token", "t0ken");
    assertThat(options.redact("hunter2 t0ken jdbc:pg://me:pw1@db/x?password=pw2&ssl=true"))
        .isEqualTo("****** ****** jdbc:pg://me:******@db/x?password=******&ssl=true");
  }

  private static JobOptions mirror(String... keysAndValues) {
    Map<String, String> given =
        new HashMap<>(
            Map.of("fluss.bootstrap.servers", "h:1", "datalake.format", "paimon", "tables", "a.b"));
    for (int i = 0; i < keysAndValues.length; i += 2) {
      given.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return new JobOptions(given);
  }
}
