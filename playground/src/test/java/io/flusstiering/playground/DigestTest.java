package io.flusstiering.playground;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class DigestTest {
  private static final List<?> A = List.of(1L, "a");
  private static final List<?> B = List.of(2L, "b");
  private static final Digest BOTH = Digest.EMPTY.plus(A).plus(B);

  @Test
  void ignoresTheOrderOfRows() {
    assertThat(Digest.EMPTY.plus(B).plus(A)).isEqualTo(BOTH);
  }

  @Test
  void forgetsARemovedRow() {
    assertThat(BOTH.minus(A)).isEqualTo(Digest.EMPTY.plus(B));
  }

  @Test
  void noticesARowDoubledInPlaceOfAnother() {
    assertThat(Digest.EMPTY.plus(A).plus(A)).isNotEqualTo(BOTH);
  }

  @Test
  void noticesValuesThatSwappedRows() {
    assertThat(Digest.EMPTY.plus(List.of(1L, "b")).plus(List.of(2L, "a"))).isNotEqualTo(BOTH);
  }
}
