package io.flusstiering.playground;

import java.io.IOException;
import java.util.List;

/** The child JVM behind {@link Warehouse#read}. */
final class LakeScan {
  private static final int ROWS_SHOWN = 3;

  private Digest digest = Digest.EMPTY;

  private LakeScan() {}

  /** Takes the lake, the table's directory, and the columns to read. */
  public static void main(String[] args) throws IOException {
    List<String> columns = List.of(args).subList(2, args.length);
    LakeScan scan = new LakeScan();
    if (args[0].equals("paimon")) {
      PaimonRows.forEach(args[1], columns, scan::accept);
    } else {
      IcebergRows.forEach(args[1], columns, scan::accept);
    }
    System.out.println(Warehouse.DIGEST + scan.digest.rows() + " " + scan.digest.checksum());
    // The lakes leave thread pools running.
    System.exit(0);
  }

  private void accept(List<?> row) {
    if (digest.rows() < ROWS_SHOWN) {
      System.out.println(Warehouse.ROW + row);
    }
    digest = digest.plus(row);
  }
}
