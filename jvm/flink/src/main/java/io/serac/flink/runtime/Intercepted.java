package io.serac.flink.runtime;

import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.flink.util.function.SerializableFunction;

/**
 * Stands in for one of Iceberg's sources or sinks, and passes each result through a function. Flink
 * learns what these can do from their interfaces, so a stand-in must have exactly the same ones.
 */
public record Intercepted(Object target, SerializableFunction<Object, Object> after)
    implements InvocationHandler, Serializable {

  /** {@code T} is an interface that the target's class names, or one of theirs. */
  @SuppressWarnings("unchecked")
  public static <T> T of(T target, SerializableFunction<Object, Object> after) {
    return (T)
        Proxy.newProxyInstance(
            Intercepted.class.getClassLoader(),
            target.getClass().getInterfaces(),
            new Intercepted(target, after));
  }

  public static boolean isStandIn(Object object) {
    return Proxy.isProxyClass(object.getClass())
        && Proxy.getInvocationHandler(object) instanceof Intercepted;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("equals")) {
      return proxy == arguments[0];
    }
    try {
      return after.apply(method.invoke(target, arguments));
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
