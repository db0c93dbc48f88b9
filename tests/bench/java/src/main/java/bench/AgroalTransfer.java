package bench;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.xa.PGXADataSource;

/**
 * Moves money between two databases under Narayana. Arguments: the JDBC URLs of PostgreSQL and
 * MariaDB, the pools' size, the number of accounts, and a folder for the log.
 */
final class AgroalTransfer {
  private AgroalTransfer() {}

  private static AgroalDataSource open(
      Class<?> source, String url, int size, TransactionManager manager) throws SQLException {
    var configuration = new AgroalDataSourceConfigurationSupplier();
    configuration
        .connectionPoolConfiguration()
        .initialSize(size)
        .minSize(size)
        .maxSize(size)
        .transactionIntegration(
            new NarayanaTransactionIntegration(
                manager, new TransactionSynchronizationRegistryImple()))
        .connectionFactoryConfiguration()
        .connectionProviderClass(source)
        .jdbcUrl(url);
    return AgroalDataSource.from(configuration);
  }

  private static void update(AgroalDataSource pool, String sql, long account) throws SQLException {
    try (var connection = pool.getConnection();
        var statement = connection.prepareStatement(sql)) {
      statement.setLong(1, account);
      statement.executeUpdate();
    }
  }

  public static void main(String[] arguments) throws Exception {
    int size = Integer.parseInt(arguments[2]);
    int accounts = Integer.parseInt(arguments[3]);
    Logger.getLogger("").setLevel(Level.WARNING);
    var log = arjPropertyManager.getObjectStoreEnvironmentBean();
    log.setObjectStoreDir(arguments[4]);
    if (!log.isObjectStoreSync() || !log.isTransactionSync()) {
      throw new IllegalStateException("Narayana would not sync its log");
    }
    // Only a recovery manager in another process needs it, and it listens on a port.
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("bench");
    var manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
    var postgresql = open(PGXADataSource.class, arguments[0], size, manager);
    var mariadb = open(MariaDbDataSource.class, arguments[1], size, manager);
    var count = new AtomicLong();
    TimedLoop.serve(
        () -> {
          long account = count.getAndIncrement() % accounts;
          manager.begin();
          update(postgresql, "update accounts set balance = balance - 1 where id = ?", account);
          update(mariadb, "update accounts set balance = balance + 1 where id = ?", account);
          manager.commit();
        },
        1);
  }
}
