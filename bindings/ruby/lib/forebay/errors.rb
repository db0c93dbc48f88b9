# frozen_string_literal: true

module Forebay
  # Any failure. `status` is as forebay.h numbers it, and `native_code` is the driver's own, or 0.
  class Error < StandardError
    attr_reader :status, :sqlstate, :native_code

    def self.for(status, sqlstate, message, native_code)
      KINDS.fetch(status, Error).new(message, status:, sqlstate:, native_code:)
    end

    def initialize(message = nil, status: Native::INTERNAL_ERROR, sqlstate: "HY000", native_code: 0)
      super(message)
      @status = status
      @sqlstate = sqlstate
      @native_code = native_code
    end
  end

  KINDS = {
    PoolTimeout: Native::TIMEOUT,
    StaleHandle: Native::STALE_HANDLE,
    InvalidArgument: Native::INVALID_ARGUMENT,
    PoolClosed: Native::POOL_CLOSED,
    TooManyWaiters: Native::TOO_MANY_WAITERS,
    Cancelled: Native::CANCELLED,
    LoginRefused: Native::LOGIN_REFUSED,
    ConnectionLost: Native::CONNECTION_LOST,
    QueryTimeout: Native::QUERY_TIMEOUT,
    CommitUnknown: Native::COMMIT_UNKNOWN,
    DatabaseError: Native::DATABASE_ERROR,
    DataError: Native::DATA_ERROR,
    NotFound: Native::NOT_FOUND,
    RolledBack: Native::ROLLED_BACK
  }.to_h { |name, status| [status, const_set(name, Class.new(Error))] }.freeze
  private_constant :KINDS
end
