package io.serac.spark.source

import java.lang.reflect.Field

import org.apache.iceberg.IcebergBuild

/** Reaches the private members of Iceberg's scans and writes, which one version of it has. */
private object Members {
  private val Version = "1.12."

  /** Says so if this Iceberg is another. */
  def mismatch: Option[String] = Option.unless(IcebergBuild.version().startsWith(Version))(
    s"Serac knows Iceberg ${Version}x, and this is ${IcebergBuild.version()}")

  /** An object's class and its superclasses. */
  def classes(owner: AnyRef): Iterator[Class[_]] =
    Iterator.iterate[Class[_]](owner.getClass)(_.getSuperclass).takeWhile(_ != null)

  def field[T](owner: AnyRef, name: String): T = {
    val found = classes(owner).flatMap(_.getDeclaredFields).find(_.getName == name)
    read(found.getOrElse(throw new NoSuchFieldException(name)), owner)
  }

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
