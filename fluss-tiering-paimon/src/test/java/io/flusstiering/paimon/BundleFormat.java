package io.flusstiering.paimon;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.format.BundleFormatWriter;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FileFormatFactory;
import org.apache.paimon.format.FormatReaderFactory;
import org.apache.paimon.format.FormatWriter;
import org.apache.paimon.format.FormatWriterFactory;
import org.apache.paimon.io.BundleRecords;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.types.RowType;

/** A plugin format that takes bundles, as Lance does. Its files are Parquet. */
public final class BundleFormat implements FileFormatFactory {
  static final AtomicLong BUNDLED_ROWS = new AtomicLong();

  @Override
  public String identifier() {
    return "bundles";
  }

  @Override
  public FileFormat create(FormatContext context) {
    FileFormat parquet = FileFormat.fromIdentifier("parquet", context);
    return new FileFormat(identifier()) {
      @Override
      public FormatReaderFactory createReaderFactory(
          RowType stored, RowType projected, List<Predicate> filters) {
        return parquet.createReaderFactory(stored, projected, filters);
      }

      @Override
      public FormatWriterFactory createWriterFactory(RowType type) {
        return (out, codec) -> new Writer(parquet.createWriterFactory(type).create(out, codec));
      }

      @Override
      public void validateDataFields(RowType type) {
        parquet.validateDataFields(type);
      }
    };
  }

  private record Writer(FormatWriter rows) implements BundleFormatWriter {
    @Override
    public void writeBundle(BundleRecords bundle) throws IOException {
      BUNDLED_ROWS.addAndGet(bundle.rowCount());
      for (InternalRow row : bundle) {
        rows.addElement(row);
      }
    }

    @Override
    public void addElement(InternalRow row) throws IOException {
      rows.addElement(row);
    }

    @Override
    public boolean reachTargetSize(boolean check, long size) throws IOException {
      return rows.reachTargetSize(check, size);
    }

    @Override
    public void close() throws IOException {
      rows.close();
    }
  }
}
