package io.flusstiering.engine.resync;

import io.flusstiering.engine.tiering.Role;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.round.Round;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Target;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.fluss.metadata.TableInfo;

/** The service's or a mirror's role for one round, which starts from a given standing. */
record ResyncRole(Role delegate, Standing start, Effect effect) implements Role {
  @Override
  public Set<SourceTable> tables() {
    return Set.of();
  }

  @Override
  public Optional<Standing> standing(TableInfo table) {
    return Optional.of(start);
  }

  @Override
  public Standing findUnverifiedStanding(TableInfo table) {
    return start;
  }

  @Override
  public Effect getEffect() {
    return effect;
  }

  @Override
  public String getUser(TableInfo table) {
    return delegate.getUser(table);
  }

  @Override
  public Map<String, String> recordOffsets(Round round) throws IOException {
    return delegate.recordOffsets(round);
  }

  @Override
  public void checkTarget(TableInfo source, Target target, List<byte[]> results)
      throws IOException {
    delegate.checkTarget(source, target, results);
  }

  @Override
  public void committed(Round round, List<Written> written, LakeTable lake, long snapshotId)
      throws IOException {
    delegate.committed(round, written, lake, snapshotId);
  }
}
