# frozen_string_literal: true

require "forebay/native"
require_relative "forebay/arguments"
require_relative "forebay/connection"
require_relative "forebay/errors"
require_relative "forebay/pool"
require_relative "forebay/records"
require_relative "forebay/result"
require_relative "forebay/run"
require_relative "forebay/transaction"
require_relative "forebay/values"

# What belongs to the process: its pools, whichever language opened them, and transactions.
module Forebay
  private_constant :Arguments, :Native, :Run, :Values

  class << self
    # The version of libforebay.so.1.
    def version = Native.version.first

    # Opens the pools that a TOML file declares, or applies the file's changes.
    def load(path = nil)
      Native.load(path && File.path(path).b)
      nil
    end

    def pool(name) = Pool.__send__(:around, Native.pool_find(name).first)

    # The open pools, oldest first.
    def pools = Native.pool_list.map { |handle| Pool.__send__(:around, handle) }

    # Until the block ends, this fiber's borrows commit or roll back together.
    def transaction(propagation = :required, timeout: 0, &block)
      raise ArgumentError, "a transaction needs a block" unless block

      Transaction.allocate.__send__(:around, propagation, timeout, &block)
    end

    # Sets `log` and `recovery_interval`, and starts recovery in the background.
    def configure_transactions(**options)
      Native.configure_transactions(Arguments.pairs(options))
      nil
    end

    # Finishes the two-phase commits that any process has left in doubt, in every open xa pool.
    def recover
      committed, rolled_back, *doubts = Native.recover
      Recovery.new(committed, rolled_back, doubts.each_slice(3).map { |each| InDoubt.new(*each) })
    end
  end
end
