# frozen_string_literal: true

module Forebay
  # The scope that Forebay.transaction yields.
  class Transaction < Native::Lease
    # In the order of forebay.h, which describes them.
    PROPAGATIONS = %i[required requires_new supports not_supported mandatory never].freeze

    # A forked child has none of its parent's transactions.
    def self.current_handle
      pid, handle = Thread.current[:forebay_scope]
      pid && pid == Process.pid ? handle : 0
    end
    private_class_method :new, :current_handle
    private :close

    def rollback_only!
      Native.txn_set_rollback_only(handle)
      self
    end

    def rollback_only? = Native.txn_rollback_only(handle).first == 1

    private

    def around(propagation, timeout)
      number = PROPAGATIONS.index(propagation) or
        raise ArgumentError, "propagation must be one of #{PROPAGATIONS.join(', ')}, as a Symbol"
      outer = Thread.current[:forebay_scope]
      begin
        Native.hold(self, false) do
          Native.txn_begin(Transaction.__send__(:current_handle), number,
                           Arguments.milliseconds(timeout), self)
          Thread.current[:forebay_scope] = [Process.pid, handle]
          yield self
        ensure
          Thread.current[:forebay_scope] = outer
        end
      ensure
        # Again, since an interrupt can cut one `ensure` short.
        Thread.current[:forebay_scope] = outer
      end
    end

    def handle = Native.handle(self)
  end
end
