package io.serac.spark.source.iceberg

import java.lang.reflect.{Field, Method}

/** Reaches the private members of Iceberg's scans and writes. */
private object Members {

  /** An object's class and its superclasses. */
  def classes(owner: AnyRef): Iterator[Class[_]] =
    Iterator.iterate[Class[_]](owner.getClass)(_.getSuperclass).takeWhile(_ != null)

  def field[T](owner: AnyRef, name: String): T =
    optional[T](owner, name).getOrElse(throw new NoSuchFieldException(name))

  /** A field that early versions lack. In a newer one, its absence would change the meaning. */
  def recent[T](owner: AnyRef, name: String): Option[T] =
    if (IcebergRelease.running.isNewer) Some(field[T](owner, name)) else optional[T](owner, name)

  /** A field that only some versions have. */
  def optional[T](owner: AnyRef, name: String): Option[T] =
    classes(owner).flatMap(_.getDeclaredFields).find(_.getName == name).map(read[T](_, owner))

  def hasMethod(kind: Class[_], name: String): Boolean = kind.getMethods.exists(_.getName == name)

  def read[T](field: Field, owner: AnyRef): T = {
    field.setAccessible(true)
    field.get(owner).asInstanceOf[T]
  }

  def method(owner: AnyRef, name: String): Method =
    classes(owner).flatMap(_.getDeclaredMethods)
      .find(found => found.getName == name && found.getParameterCount == 0)
      .getOrElse(throw new NoSuchMethodException(name))

  def call[T](owner: AnyRef, name: String): T = {
    val found = method(owner, name)
    found.setAccessible(true)
    found.invoke(owner).asInstanceOf[T]
  }
}
