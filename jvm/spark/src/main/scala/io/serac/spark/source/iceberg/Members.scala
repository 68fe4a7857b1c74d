package io.serac.spark.source.iceberg

import java.lang.reflect.Field

import scala.collection.compat._

import org.apache.iceberg.IcebergBuild

/** Reaches the private members of Iceberg's scans and writes, in the versions that it knows. */
private object Members {
  private val Known = """1\.(8|9|10|11|12)\b.*"""

  /** Says so if this Iceberg is another. */
  def mismatch: Option[String] = Option.unless(IcebergBuild.version().matches(Known))(
    s"Serac knows Iceberg 1.8 to 1.12, and this is ${IcebergBuild.version()}")

  /** An object's class and its superclasses. */
  def classes(owner: AnyRef): Iterator[Class[_]] =
    Iterator.iterate[Class[_]](owner.getClass)(_.getSuperclass).takeWhile(_ != null)

  def field[T](owner: AnyRef, name: String): T =
    optional[T](owner, name).getOrElse(throw new NoSuchFieldException(name))

  /** A field that only some versions have. */
  def optional[T](owner: AnyRef, name: String): Option[T] =
    classes(owner).flatMap(_.getDeclaredFields).find(_.getName == name).map(read[T](_, owner))

  def hasMethod(kind: Class[_], name: String): Boolean = kind.getMethods.exists(_.getName == name)

  def read[T](field: Field, owner: AnyRef): T = {
    field.setAccessible(true)
    field.get(owner).asInstanceOf[T]
  }

  def call[T](owner: AnyRef, name: String): T = {
    val found = classes(owner).flatMap(_.getDeclaredMethods).find(_.getName == name)
      .getOrElse(throw new NoSuchMethodException(name))
    found.setAccessible(true)
    found.invoke(owner).asInstanceOf[T]
  }
}
