package io.flusstiering.paimon;

import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.paimon.snapshot.ManifestDigests;
import io.flusstiering.paimon.store.CatalogHome;
import io.flusstiering.paimon.store.Catalogs;
import io.flusstiering.paimon.store.PathHome;
import io.flusstiering.paimon.store.TableHome;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogUtils;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.IOUtils;
import org.jspecify.annotations.Nullable;

/** A Paimon catalog, and tables reached by path. */
final class PaimonLake implements Lake {
  private final CatalogContext context;
  private final @Nullable Catalog catalog;
  private final Map<Path, FileIO> pathIo = new ConcurrentHashMap<>();
  private final Map<TableAddress, ManifestDigests> digests = new ConcurrentHashMap<>();

  PaimonLake(CatalogContext context, Addressing addressing) throws IOException {
    this.context = context;
    catalog = addressing == Addressing.PATH ? null : Catalogs.open(context, addressing);
  }

  @Override
  public Optional<LakeTable> load(TableAddress address) throws IOException {
    TableHome home = home(address);
    Optional<FileStoreTable> table = home.load();
    if (table.isEmpty()) {
      digests.remove(address);
      return Optional.empty();
    }
    return Optional.of(PaimonTable.existing(home, table.get(), digests(address)));
  }

  @Override
  public byte[] draft(TableAddress address, TableDefinition definition) throws IOException {
    TableHome home = home(address);
    Map<String, String> defaults = CatalogUtils.tableDefaultOptions(context.options().toMap());
    Draft draft = Draft.of(address, definition, defaults);
    if (home.preview(draft.schema()).isEmpty()) {
      home.create(draft.schema().toSchema());
    }
    return draft.toBytes();
  }

  @Override
  public LakeTable openDraft(byte[] bytes) throws IOException {
    Draft draft = Draft.fromBytes(bytes);
    TableHome home = home(draft.address());
    Optional<FileStoreTable> preview = home.preview(draft.schema());
    if (preview.isPresent()) {
      return PaimonTable.drafted(home, preview.get(), draft.schema(), digests(draft.address()));
    }
    return load(draft.address())
        .orElseThrow(() -> new IOException("The new Paimon table " + home + " was dropped."));
  }

  @Override
  public void close() throws IOException {
    pathIo.values().forEach(IOUtils::closeQuietly);
    if (catalog != null) {
      try {
        catalog.close();
      } catch (Exception e) {
        throw new IOException("Could not close the Paimon catalog", e);
      }
    }
  }

  private ManifestDigests digests(TableAddress address) {
    return digests.computeIfAbsent(address, key -> new ManifestDigests());
  }

  private TableHome home(TableAddress address) throws IOException {
    if (address instanceof TableAddress.InCatalog name) {
      if (catalog == null) {
        throw new LakeException(
            "%s is a name in a catalog, but none is open. Set datalake.paimon.warehouse."
                .formatted(address));
      }
      return new CatalogHome(catalog, Catalogs.identifier(name));
    }
    Path path = new Path(((TableAddress.AtPath) address).path());
    // Opened outside the map's lock, so that a store that hangs holds up no other.
    FileIO io = pathIo.get(path);
    if (io == null) {
      io = Catalogs.pathIo(path, context);
      pathIo.put(path, io);
    }
    return new PathHome(io, path);
  }
}
