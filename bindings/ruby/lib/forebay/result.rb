# frozen_string_literal: true

module Forebay
  # All that a statement gave. It holds nothing of the connection's, and outlasts the borrow.
  class Result
    include Enumerable

    # `rows` are Arrays, `affected` is the number changed or -1, and `next` is the following Result
    # of a text that gave several.
    attr_reader :columns, :rows, :affected, :next

    # Takes the blocks that reply.h lays out, and yields a cursor for each further one.
    def initialize(reply)
      @rows = []
      more, @affected, @columns = read_block(reply)
      @next = Result.new(reply) unless reply.empty?
      more, = read_block(yield(more)) until more.zero?
    end

    def each(&) = @rows.each(&)

    # The first value of the first row, or nil if there are no rows.
    def value = @rows.dig(0, 0)

    # Each row as a Hash, by the names of the columns.
    def hashes = @rows.map { |row| @columns.zip(row).to_h }

    private

    def read_block(reply)
      more, affected, width, height = reply.shift(4)
      columns = reply.shift(width)
      height.times { @rows << reply.shift(width) }
      [more, affected, columns]
    end
  end
end
