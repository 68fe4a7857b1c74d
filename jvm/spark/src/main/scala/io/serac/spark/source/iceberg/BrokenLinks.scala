package io.serac.spark.source.iceberg

import java.lang.reflect.Modifier
import java.nio.file.{Files, FileSystems, Path, Paths}

import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.xbean.asm9.{ClassReader, ClassVisitor, Handle, MethodVisitor, Opcodes, Type}

/**
 * Checks compiled code against the library that is on the class path. The JVM links a call only
 * when it is first made, which may be in a task, too late to fall back.
 */
private[spark] object BrokenLinks {

  /** For the jars or folders that hold some classes. `library` is a package, with slashes. */
  def in(samples: Seq[Class[_]], library: String): Seq[String] =
    samples.map(_.getProtectionDomain.getCodeSource.getLocation.toURI).distinct.flatMap { place =>
      val path = Paths.get(place)
      if (Files.isDirectory(path)) under(path, library)
      else Using.resource(FileSystems.newFileSystem(path))(jar => under(jar.getPath("/"), library))
    }.distinct

  private def under(root: Path, library: String): Seq[String] =
    Using.resource(Files.walk(root))(_.iterator.asScala.filter { file =>
      file.toString.endsWith(".class") && root.relativize(file).toString.contains("/serac/")
    }.flatMap(file => of(Files.readAllBytes(file), library)).toList)

  /** For one class file: what it uses that is missing, and what it must implement and does not. */
  def of(code: Array[Byte], library: String): Seq[String] = {
    val reader = new ClassReader(code)
    val uses = new Uses
    reader.accept(uses, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES)
    val isHeir = (reader.getInterfaces :+ reader.getSuperName).exists(_.startsWith(library))
    uses.members.toList.filter(used => used.owner.startsWith(library) && !exists(used))
      .map(used => s"it lacks ${used.owner.replace('/', '.')}.${used.name}") ++
      (if (isHeir) unimplemented(load(reader.getClassName)) else Nil)
  }

  private final case class Member(owner: String, name: String, descriptor: String)

  private def load(name: String): Class[_] =
    Class.forName(name.replace('/', '.'), false, getClass.getClassLoader)

  private def unimplemented(heir: Class[_]): Seq[String] =
    if (Modifier.isAbstract(heir.getModifiers)) Nil
    else {
      heir.getMethods.toSeq.filter(method => Modifier.isAbstract(method.getModifiers))
        .map(method => s"it also needs $method")
    }

  private def exists(member: Member): Boolean =
    try declares(load(member.owner), member) || declares(classOf[Object], member)
    catch { case _: ClassNotFoundException | _: LinkageError => false }

  private def declares(owner: Class[_], member: Member): Boolean = {
    import member.{descriptor, name}
    def hasMethod = owner.getDeclaredMethods.exists { method =>
      method.getName == name && Type.getMethodDescriptor(method) == descriptor
    }
    def hasField = owner.getDeclaredFields.exists { field =>
      field.getName == name && Type.getDescriptor(field.getType) == descriptor
    }
    def parents = owner.getInterfaces.toList ++ Option[Class[_]](owner.getSuperclass)
    if (name == "<init>") {
      owner.getDeclaredConstructors.exists(Type.getConstructorDescriptor(_) == descriptor)
    } else hasMethod || hasField || parents.exists(declares(_, member))
  }

  private final class Uses extends ClassVisitor(Opcodes.ASM9) {
    val members: mutable.Set[Member] = mutable.LinkedHashSet.empty

    override def visitMethod(
        access: Int,
        method: String,
        descriptor: String,
        signature: String,
        exceptions: Array[String]): MethodVisitor = new Code

    final class Code extends MethodVisitor(Opcodes.ASM9) {
      override def visitFieldInsn(code: Int, owner: String, name: String, kind: String): Unit =
        members += Member(owner, name, kind)

      override def visitMethodInsn(
          code: Int,
          owner: String,
          name: String,
          kind: String,
          isInterface: Boolean): Unit = members += Member(owner, name, kind)

      override def visitInvokeDynamicInsn(
          name: String,
          kind: String,
          bootstrap: Handle,
          arguments: Object*): Unit = members ++= arguments.collect { case target: Handle =>
        Member(target.getOwner, target.getName, target.getDesc)
      }
    }
  }
}
