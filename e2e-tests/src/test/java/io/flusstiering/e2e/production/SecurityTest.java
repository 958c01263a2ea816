package io.flusstiering.e2e.production;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import io.flusstiering.playground.Warehouse;
import io.flusstiering.round.TieringException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.fluss.security.acl.OperationType;
import org.apache.fluss.security.acl.Resource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Logins and rights. {@link RemoteStorageTest} runs the service with no more than READ. */
@Tag("production")
class SecurityTest {
  private final Warehouse warehouse = new Warehouse("iceberg", TestLake.scratch("secured"));

  @Test
  void aWrongPasswordIsNamedAndNotShown() {
    Map<String, String> options = Site.job(Site.TIERING, "iceberg", warehouse.options());
    options.put("fluss.client.security.sasl.password", "not-the-word");
    try (TestTable table = untiered();
        Rounds mirror = Rounds.mirror(table, TestLake.ICEBERG, options)) {
      assertThatThrownBy(mirror::catchUp)
          .hasMessageContaining("fluss.client.security")
          .hasMessageNotContaining("not-the-word");
    }
  }

  @Test
  void aTableIsPausedUntilItsUserMayReadIt() {
    Map<String, String> options = Site.job(Site.ONLOOKER, "iceberg", warehouse.options());
    try (TestTable table = untiered();
        Rounds mirror = Rounds.mirror(table, TestLake.ICEBERG, options)) {
      table.write(0, 10, "a");
      assertRefused(mirror, "DESCRIBE");
      Site.allow(Site.ONLOOKER, OperationType.DESCRIBE, Resource.table(table.path()));
      assertRefused(mirror, "READ");

      Site.allow(Site.ONLOOKER, OperationType.READ, Resource.table(table.path()));
      afterTheGrantArrives(mirror::catchUp);

      table.assertLakeEqualsModel(TestLake.ICEBERG, warehouse.directoryOf(table.path()));
    }
  }

  private static void assertRefused(Rounds mirror, String right) {
    afterTheGrantArrives(
        () ->
            assertThatThrownBy(mirror::catchUp)
                .hasMessageContainingAll("Fluss refuses this job", right)
                .isInstanceOfSatisfying(
                    TieringException.class, refusal -> assertThat(refusal.isPermanent()).isTrue()));
  }

  /** Each server hears of an ACL a moment after it is made. */
  private static void afterTheGrantArrives(Runnable step) {
    AtomicReference<Throwable> failure = new AtomicReference<>();
    Await.until(
        () -> {
          failure.set(catchThrowable(step::run));
          return failure.get() == null;
        },
        TestTable.PATIENCE,
        () -> "an end to " + failure.get());
  }

  private static TestTable untiered() {
    return Site.untiered(TestTable.idAndName().build());
  }
}
