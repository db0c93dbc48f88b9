# frozen_string_literal: true

module Forebay
  # A borrow. `close` rolls back and returns the connection; any later use raises.
  class Connection < Native::Lease
    private_class_method :new

    # Runs a statement with a ? for each parameter, and reads all its rows.
    def execute(sql, *parameters, timeout: nil)
      reply = Native.execute(handle, sql, parameters, Arguments.milliseconds(timeout))
      Result.new(reply) { |cursor| Native.fetch(handle, cursor) }
    end

    # Runs a statement for each Array of parameters. Gives the number of rows changed, or -1.
    def execute_many(sql, rows, timeout: nil)
      values = []
      count = 0
      width = nil
      rows.each_entry do |row|
        count += 1
        unless row.is_a?(Array) && row.size == (width ||= row.size)
          raise ArgumentError, "row #{count} must be an Array, as long as the first"
        end

        values.concat(row)
      end
      values.unshift(count, width || 0)
      Native.execute_many(handle, sql, values, Arguments.milliseconds(timeout)).first
    end

    # If it returns, the work is committed.
    def commit(timeout: nil) = done(Native.commit(handle, Arguments.milliseconds(timeout)))

    def rollback = done(Native.rollback(handle))

    def autocommit? = Native.conn_autocommit(handle).first == 1

    # For this borrow only. Switching it on commits what is open.
    def autocommit=(on)
      Native.conn_set_autocommit(handle, on ? 1 : 0)
    end

    # Stops the statement that another thread is running on this connection.
    def cancel = done(Native.conn_cancel(handle))

    # The number of the physical connection.
    def id = Native.conn_id(handle).first

    # The host:port of its node, or "" if the pool has no nodes.
    def node = Native.conn_node(handle).first

    def labels = Hash[*Native.conn_labels(handle)]

    # Those that the request asked for and the connection lacks.
    def unmatched_labels = Hash[*Native.conn_unmatched_labels(handle)]

    # Adds to the labels; nil removes one.
    def set_labels(labels) = done(Native.conn_set_labels(handle, Arguments.pairs(labels)))

    def closed?
      Native.conn_check(handle)
      false
    rescue StaleHandle
      true
    end

    # Ends the borrow, and closes the physical connection.
    def discard
      Native.discard(handle)
      close
    end

    private

    def handle = Native.handle(self)

    def done(_reply) = self

    # In a scope, only the scope commits, and it must not commit half of this block's work.
    def settle(ended_well)
      scope = Native.conn_txn(handle).first
      if scope.zero?
        commit if ended_well
      elsif !ended_well
        Native.txn_set_rollback_only(scope)
      end
    rescue StaleHandle
      raise if ended_well
    end
  end
end
