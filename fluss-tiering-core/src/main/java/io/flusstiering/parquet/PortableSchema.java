package io.flusstiering.parquet;

import java.util.List;
import org.apache.parquet.schema.ColumnOrder;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/**
 * Gives floats the sort order that every reader knows. parquet-java defaults to IEEE 754 total
 * order, for which older readers ignore the statistics.
 */
final class PortableSchema {
  private PortableSchema() {}

  static MessageType of(MessageType schema) {
    return new MessageType(schema.getName(), fields(schema));
  }

  static boolean isFloat(PrimitiveType type) {
    PrimitiveTypeName name = type.getPrimitiveTypeName();
    return name == PrimitiveTypeName.FLOAT || name == PrimitiveTypeName.DOUBLE;
  }

  private static List<Type> fields(GroupType group) {
    return group.getFields().stream().map(PortableSchema::field).toList();
  }

  private static Type field(Type type) {
    if (!type.isPrimitive()) {
      return type.asGroupType().withNewFields(fields(type.asGroupType()));
    }
    if (!isFloat(type.asPrimitiveType())) {
      return type;
    }
    var builder =
        Types.primitive(type.asPrimitiveType().getPrimitiveTypeName(), type.getRepetition())
            .columnOrder(ColumnOrder.typeDefined());
    if (type.getId() != null) {
      builder = builder.id(type.getId().intValue());
    }
    return builder.named(type.getName());
  }
}
