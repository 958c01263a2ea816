package io.flusstiering.e2e.harness;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.rpc.RpcSystemLoader;
import org.apache.flink.runtime.rpc.exceptions.RpcLoaderException;
import org.apache.flink.runtime.rpc.pekko.PekkoRpcSystemLoader;

/** Loads Pekko once per JVM. Flink would unpack, load and compile it again for each MiniCluster. */
public final class SharedRpcSystemLoader implements RpcSystemLoader {
  private static RpcSystem shared;

  @Override
  public int getLoadPriority() {
    return Integer.MIN_VALUE;
  }

  @Override
  public RpcSystem loadRpcSystem(Configuration config) throws RpcLoaderException {
    RpcSystem delegate = loadShared();
    return (RpcSystem)
        Proxy.newProxyInstance(
            RpcSystem.class.getClassLoader(),
            new Class<?>[] {RpcSystem.class},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals("close") ? null : method.invoke(delegate, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private static synchronized RpcSystem loadShared() throws RpcLoaderException {
    if (shared == null) {
      shared = new PekkoRpcSystemLoader().loadRpcSystem(new Configuration());
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }
}
