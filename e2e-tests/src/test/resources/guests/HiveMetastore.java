import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's metastore on Derby. Its own main class would listen on every interface. */
public class HiveMetastore {
  /** Takes the port and a directory. */
  public static void main(String[] args) throws Exception {
    System.setProperty("derby.stream.error.file", args[1] + "/derby.log");
    System.setProperty("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:hive;create=true");
    HiveConf conf = new HiveConf();
    conf.set("hive.metastore.warehouse.dir", "file://" + args[1]);
    conf.set("hive.metastore.schema.verification", "false");
    conf.set("datanucleus.schema.autoCreateAll", "true");
    conf.set("datanucleus.connectionPoolingType", "None");
    // The tables of its locks.
    TxnDbUtil.prepDb(conf);
    IHMSHandler handler =
        RetryingHMSHandler.getProxy(conf, new HiveMetaStore.HMSHandler("test", conf, false), false);
    TServerSocket socket =
        new TServerSocket(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
    new TThreadPoolServer(
            new TThreadPoolServer.Args(socket).processor(new TSetIpAddressProcessor<>(handler)))
        .serve();
  }
}
