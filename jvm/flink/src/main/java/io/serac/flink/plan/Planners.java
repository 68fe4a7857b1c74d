package io.serac.flink.plan;

import io.serac.flink.runtime.Settings;
import io.serac.flink.runtime.Unsupported;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.table.api.TableConfig;

/** Hooks a session's planner. Flink hides that behind a class loader of its own. */
public final class Planners {
  private static final String PLANNER_PACKAGE = "org.apache.flink.table.planner.";
  private static final String HOOK_PACKAGE = "io.serac.flink.hook.";
  private static final List<String> VERSIONS = List.of("2.1.", "2.2.");
  private static final Map<ClassLoader, Consumer<TableConfig>> HOOKS = new ConcurrentHashMap<>();

  private Planners() {}

  /** To be called by a table's factory, with the configuration that the planner gave it. */
  public static void hook(ReadableConfig configuration) {
    Settings settings = Settings.of(configuration);
    if (!(configuration instanceof TableConfig config)
        || !settings.enabled()
        || !settings.operators()) {
      return;
    }
    try {
      String version = EnvironmentInformation.getVersion();
      if (VERSIONS.stream().noneMatch(version::startsWith)) {
        throw new Unsupported("Serac needs Flink 2.1 or 2.2, and this is " + version);
      }
      callingPlanner()
          .ifPresent(planner -> HOOKS.computeIfAbsent(planner, Planners::loadHook).accept(config));
    } catch (Unsupported | LinkageError e) {
      settings.withStrict(false).leaveToFlink("every operator", e.toString());
    }
  }

  private static Optional<ClassLoader> callingPlanner() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames ->
                frames
                    .filter(frame -> frame.getClassName().startsWith(PLANNER_PACKAGE))
                    .findFirst())
        .map(frame -> frame.getDeclaringClass().getClassLoader());
  }

  @SuppressWarnings("unchecked")
  private static Consumer<TableConfig> loadHook(ClassLoader planner) {
    try {
      Class<?> hook = new HookLoader(planner).loadClass(HOOK_PACKAGE + "PlannerHook");
      return (Consumer<TableConfig>) hook.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new Unsupported("its planner is not as expected: " + e);
    }
  }

  /** Defines the hook's classes anew, where they see both the planner and the rest of Serac. */
  private static final class HookLoader extends ClassLoader {
    HookLoader(ClassLoader planner) {
      super(planner);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      ClassLoader serac = Planners.class.getClassLoader();
      if (!name.startsWith(HOOK_PACKAGE)) {
        return name.startsWith("io.serac.")
            ? serac.loadClass(name)
            : super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      try (InputStream file = serac.getResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] code = file.readAllBytes();
        return defineClass(name, code, 0, code.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }
}
