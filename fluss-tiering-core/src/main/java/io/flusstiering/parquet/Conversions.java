package io.flusstiering.parquet;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Chooses, once for each column, how an Arrow type becomes a Parquet type. */
final class Conversions {
  private final String column;
  private final ArrowType source;
  private final PrimitiveType target;
  private final PrimitiveTypeName physical;
  private final @Nullable LogicalTypeAnnotation logical;
  private final Workspace workspace;

  private Conversions(String column, ArrowType source, PrimitiveType target, Workspace workspace) {
    this.column = column;
    this.source = source;
    this.target = target;
    this.workspace = workspace;
    physical = target.getPrimitiveTypeName();
    logical = target.getLogicalTypeAnnotation();
  }

  static Supplier<PageValues> of(
      String column, ArrowType source, PrimitiveType target, Workspace workspace) {
    return new Conversions(column, source, target, workspace).choose();
  }

  static IllegalArgumentException mismatch(String column, ArrowType source, Type target) {
    return new IllegalArgumentException(
        "Column '%s' comes as %s, which does not fit the Parquet type '%s'."
            .formatted(column, source, target));
  }

  private Supplier<PageValues> choose() {
    return switch (source.getTypeID()) {
      case Bool -> numbers(physical == BOOLEAN, 1, null);
      case Int -> integer(((ArrowType.Int) source).getBitWidth());
      case Date -> numbers(physical == INT32, Integer.SIZE, null);
      case FloatingPoint -> floatingPoint((ArrowType.FloatingPoint) source);
      case Decimal -> decimal((ArrowType.Decimal) source);
      case Time -> time((ArrowType.Time) source);
      case Timestamp -> timestamp(perSecond(((ArrowType.Timestamp) source).getUnit()));
      case Utf8, Binary -> bytes(physical == BINARY, ByteSources.variable(workspace));
      case FixedSizeBinary -> fixed(((ArrowType.FixedSizeBinary) source).getByteWidth());
      default -> throw mismatch(column, source, target);
    };
  }

  private Supplier<PageValues> integer(int bits) {
    boolean fits =
        logical instanceof IntLogicalTypeAnnotation integer
            ? integer.isSigned() && integer.getBitWidth() >= bits
            : logical == null && (physical == INT64 || (physical == INT32 && bits <= Integer.SIZE));
    return numbers(fits, bits, null);
  }

  private Supplier<PageValues> floatingPoint(ArrowType.FloatingPoint type) {
    if (type.getPrecision() == FloatingPointPrecision.DOUBLE) {
      return numbers(physical == DOUBLE, Long.SIZE, null);
    }
    return physical == DOUBLE
        ? numbers(true, Integer.SIZE, v -> Double.doubleToLongBits(Float.intBitsToFloat((int) v)))
        : numbers(physical == FLOAT, Integer.SIZE, null);
  }

  /** parquet-java has checked that the physical type can hold its precision. */
  private Supplier<PageValues> decimal(ArrowType.Decimal type) {
    boolean fits =
        logical instanceof DecimalLogicalTypeAnnotation decimal
            && decimal.getScale() == type.getScale()
            && decimal.getPrecision() >= type.getPrecision();
    return physical == FIXED_LEN_BYTE_ARRAY
        ? bytes(fits, ByteSources.decimal(target.getTypeLength(), workspace))
        : numbers(fits && physical != BINARY, type.getBitWidth(), null);
  }

  private Supplier<PageValues> time(ArrowType.Time type) {
    if (logical instanceof TimeLogicalTypeAnnotation time) {
      long from = perSecond(type.getUnit());
      return numbers(true, type.getBitWidth(), rescale(from, perSecond(time.getUnit())));
    }
    throw mismatch(column, source, target);
  }

  private Supplier<PageValues> timestamp(long perSecond) {
    return logical instanceof TimestampLogicalTypeAnnotation timestamp
        ? numbers(true, Long.SIZE, rescale(perSecond, perSecond(timestamp.getUnit())))
        : bytes(physical == INT96, ByteSources.int96(perSecond, workspace));
  }

  private Supplier<PageValues> fixed(int width) {
    boolean sameWidth = physical == FIXED_LEN_BYTE_ARRAY && target.getTypeLength() == width;
    return bytes(physical == BINARY || sameWidth, ByteSources.fixed(width, workspace));
  }

  private @Nullable LongUnaryOperator rescale(long from, long to) {
    if (from == to) {
      return null;
    }
    if (from > to) {
      long divisor = from / to;
      return value -> Math.floorDiv(value, divisor);
    }
    long factor = to / from;
    long limit = Long.MAX_VALUE / factor;
    return value -> {
      if (value > limit || value < -limit) {
        throw new IllegalArgumentException(
            "Column '%s' holds a time too far from 1970 for %s. Lower its precision in the lake."
                .formatted(column, logical));
      }
      return value * factor;
    };
  }

  private Supplier<PageValues> numbers(
      boolean fits, int bits, @Nullable LongUnaryOperator conversion) {
    require(fits);
    return () -> new NumberValues(physical, new NumberValues.Source(bits, conversion, workspace));
  }

  private Supplier<PageValues> bytes(boolean fits, ByteValues.Source values) {
    require(fits);
    return () -> new ByteValues(target, values);
  }

  private void require(boolean fits) {
    if (!fits) {
      throw mismatch(column, source, target);
    }
  }

  private static long perSecond(TimeUnit unit) {
    return switch (unit) {
      case SECOND -> 1;
      case MILLISECOND -> 1_000;
      case MICROSECOND -> 1_000_000;
      case NANOSECOND -> 1_000_000_000;
    };
  }

  private static long perSecond(LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1_000;
      case MICROS -> 1_000_000;
      case NANOS -> 1_000_000_000;
    };
  }
}
