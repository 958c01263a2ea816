package io.flusstiering.iceberg.store;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableAddress;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Database and table names in a form that every catalog can use as a directory's name. */
final class Names {
  /** What a path would read as more than text, and what would read as an escape. */
  private static final Pattern UNSAFE =
      Pattern.compile("[/\\\\:\\p{Cntrl}]|^\\.(?=\\.?\\z)|%(?=\\p{XDigit}{2})");

  private Names() {}

  static TableIdentifier identifier(TableAddress.InCatalog address) {
    if (address.database().isEmpty() || address.table().isEmpty()) {
      throw new LakeException("The Iceberg table '" + address + "' needs a database and a name.");
    }
    return TableIdentifier.of(Namespace.of(escape(address.database())), escape(address.table()));
  }

  private static String escape(String name) {
    return UNSAFE.matcher(name).replaceAll(m -> "%%%02X".formatted((int) m.group().charAt(0)));
  }
}
