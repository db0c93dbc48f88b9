# frozen_string_literal: true

module Forebay
  # The attempts of one Pool#run. The library decides what is tried again, and when.
  class Run
    def self.complete(pool, handle, timeout, request, &)
      run = Native.run_start(handle, Arguments.milliseconds(timeout)).first
      new(run).complete(pool, request, &)
    ensure
      Native.run_free(run) if run
    end

    def initialize(run)
      @run = run
    end

    def complete(pool, request, &work)
      @judged = nil
      pool.acquire(timeout: Rational(Native.run_time_left(@run), 1000), **request) do |conn|
        attempt(conn, &work)
      end
    rescue Error => e
      judge(e, 0) unless e.equal?(@judged)
      raise if @pause.negative?

      sleep(@pause / 1000.0)
      retry
    end

    private

    def attempt(conn)
      handle = Native.handle(conn)
      Native.run_attach(@run, handle)
      yield conn
    rescue Error => e
      judge(e, handle)
      raise
    end

    def judge(error, handle)
      @judged = error
      @pause = Native.run_retry(@run, handle, error.status, error.sqlstate, error.native_code)
    end
  end
end
