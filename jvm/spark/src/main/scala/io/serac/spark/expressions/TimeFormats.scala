package io.serac.spark.expressions

import java.time.ZoneId

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.types.{BinaryType, DataType, TimestampType}

import io.serac.proto

/** The dates and timestamps of CSV and JSON, for time_reader.h. */
object TimeFormats {

  /** Without a pattern they are read as by a cast. Throws [[Unsupported]]. */
  def message(pattern: Option[String], zone: ZoneId, dataType: DataType): proto.TimeFormat = {
    TimePattern.requireModernPolicy()
    val hasZone = dataType == TimestampType
    val message =
      proto.TimeFormat.newBuilder().setZone(bytes(if (hasZone) Zones.of(zone) else Zones.Utc))
    pattern.map(TimePattern.forParsing(_, allowsOffset = hasZone))
      .fold(message)(fields => message.setPattern(bytes(TimePattern.term(fields))))
      .build()
  }

  private def bytes(literal: Term) =
    Types.encode(literal.asInstanceOf[Operand].expression.eval(InternalRow.empty), BinaryType)
}
