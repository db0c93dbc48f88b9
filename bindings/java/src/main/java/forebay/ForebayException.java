package forebay;

import static forebay.NativeConstants.*;

/** Any failure. Those that a program may want to tell apart have a subclass. */
@SuppressWarnings("serial")
public class ForebayException extends RuntimeException {
  private final int status;
  private final String sqlState;
  private final int nativeCode;

  ForebayException(int status, String sqlState, String message, int nativeCode) {
    super(message);
    this.status = status;
    this.sqlState = sqlState;
    this.nativeCode = nativeCode;
  }

  /** The status, as forebay.h numbers it. */
  public int status() {
    return status;
  }

  public String sqlState() {
    return sqlState;
  }

  /** The driver's own number for the error, or 0. */
  public int nativeCode() {
    return nativeCode;
  }

  private interface Kind {
    ForebayException make(int status, String sqlState, String message, int nativeCode);
  }

  static ForebayException of(Reply failure) {
    int status = (int) failure.number();
    Kind kind =
        switch (status) {
          case TIMEOUT -> PoolTimeout::new;
          case STALE_HANDLE -> StaleHandle::new;
          case INVALID_ARGUMENT -> InvalidArgument::new;
          case POOL_CLOSED -> PoolClosed::new;
          case TOO_MANY_WAITERS -> TooManyWaiters::new;
          case CANCELLED -> Cancelled::new;
          case LOGIN_REFUSED -> LoginRefused::new;
          case CONNECTION_LOST -> ConnectionLost::new;
          case QUERY_TIMEOUT -> QueryTimeout::new;
          case COMMIT_UNKNOWN -> CommitUnknown::new;
          case DATABASE_ERROR -> DatabaseError::new;
          case DATA_ERROR -> DataError::new;
          case NOT_FOUND -> NotFound::new;
          case ROLLED_BACK -> RolledBack::new;
          default -> ForebayException::new;
        };
    return kind.make(status, failure.text(), failure.text(), (int) failure.number());
  }

  static ForebayException interrupted() {
    return new Cancelled(CANCELLED, "HY008", "the thread was interrupted while it waited", 0);
  }

  /** No connection came in time; the message says why. */
  public static final class PoolTimeout extends ForebayException {
    PoolTimeout(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** The borrow or the scope has ended. */
  public static final class StaleHandle extends ForebayException {
    StaleHandle(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** A bad option, label or list of parameters. */
  public static final class InvalidArgument extends ForebayException {
    InvalidArgument(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** The pool is closed. */
  public static final class PoolClosed extends ForebayException {
    PoolClosed(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** As many borrowers as max_waiting allows are already waiting. */
  public static final class TooManyWaiters extends ForebayException {
    TooManyWaiters(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** A statement was cancelled, or a waiting thread was interrupted. */
  public static final class Cancelled extends ForebayException {
    Cancelled(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** A wrong user or password. */
  public static final class LoginRefused extends ForebayException {
    LoginRefused(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** The connection died, and its uncommitted work is gone. */
  public static final class ConnectionLost extends ForebayException {
    ConnectionLost(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** A statement ran past its timeout, and was stopped. */
  public static final class QueryTimeout extends ForebayException {
    QueryTimeout(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** A commit or an autocommit write was cut short, and may have happened. */
  public static final class CommitUnknown extends ForebayException {
    CommitUnknown(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** The database said no; the SQLSTATE tells the class. */
  public static final class DatabaseError extends ForebayException {
    DatabaseError(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** A value cannot cross unchanged. */
  public static final class DataError extends ForebayException {
    DataError(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** There is no such pool or node. */
  public static final class NotFound extends ForebayException {
    NotFound(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }

  /** A scope's transaction was rolled back; the message says why. */
  public static final class RolledBack extends ForebayException {
    RolledBack(int status, String sqlState, String message, int nativeCode) {
      super(status, sqlState, message, nativeCode);
    }
  }
}
