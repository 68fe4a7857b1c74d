package io.serac.suites;

import static net.bytebuddy.matcher.ElementMatchers.named;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.dynamic.loading.ClassReloadingStrategy;
import net.bytebuddy.implementation.MethodDelegation;
import net.bytebuddy.implementation.bind.annotation.Argument;
import net.bytebuddy.implementation.bind.annotation.This;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Without its native library, Hadoop starts chmod for each local file that it creates and readlink
 * for each that it renames, which is a hundred processes for a micro-batch. The suites choose their
 * own file systems, so no setting helps, and the two methods are replaced.
 */
public final class LocalFiles {
  private LocalFiles() {}

  static void avoidProcesses() {
    ByteBuddyAgent.install();
    replace(RawLocalFileSystem.class, "setPermission");
    replace(FileUtil.class, "readLink");
  }

  public static void setPermission(
      @This RawLocalFileSystem fileSystem,
      @Argument(0) Path path,
      @Argument(1) FsPermission permission)
      throws IOException {
    String bits =
        permission.getUserAction().SYMBOL
            + permission.getGroupAction().SYMBOL
            + permission.getOtherAction().SYMBOL;
    Files.setPosixFilePermissions(
        fileSystem.pathToFile(path).toPath(), PosixFilePermissions.fromString(bits));
  }

  public static String readLink(File file) throws IOException {
    return Files.isSymbolicLink(file.toPath())
        ? Files.readSymbolicLink(file.toPath()).toString()
        : "";
  }

  private static void replace(Class<?> owner, String method) {
    new ByteBuddy()
        .redefine(owner)
        .method(named(method))
        .intercept(
            MethodDelegation.withDefaultConfiguration().filter(named(method)).to(LocalFiles.class))
        .make()
        .load(owner.getClassLoader(), ClassReloadingStrategy.fromInstalledAgent());
  }
}
