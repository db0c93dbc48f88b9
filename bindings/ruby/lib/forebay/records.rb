# frozen_string_literal: true

module Forebay
  # A pool at one moment, and its counts since it opened, in the order of forebay.h.
  Stats = Struct.new(
    :ready, :suspended, :min_size, :max_size, :size, :idle, :in_use, :opening, :closing, :stuck,
    :waiting, :borrows, :waits, :timeouts, :opened, :closed, :connect_failures, :lost, :validations,
    :resets, :leaks, :reclaimed, :cache_hits, :cache_misses, :cache_evictions
  )

  # A server of a clustered pool, and the connections that are open to it.
  Node = Struct.new(:address, :state, :reason, :size, :in_use)

  # How many branches one pass of recovery finished, and what it left.
  Recovery = Struct.new(:committed, :rolled_back, :in_doubt)
  InDoubt = Struct.new(:pool, :xid, :reason)

  # A date and a time in no time zone. Ruby's Time is an instant, and so cannot stand for one.
  Timestamp = Struct.new(:year, :month, :day, :hour, :min, :sec, :usec) do
    # What a clock in that Time's own zone shows.
    def self.from(time)
      new(time.year, time.month, time.day, time.hour, time.min, time.sec, time.usec)
    end

    def initialize(year, month, day, hour = 0, min = 0, sec = 0, usec = 0) = super

    # The instant that it stands for in a zone, such as "UTC" or "+02:00".
    def to_time(zone) = Time.new(year, month, day, hour, min, sec + Rational(usec, 10**6), zone)

    def to_s = format("%04d-%02d-%02d %02d:%02d:%02d.%06d", *self)
  end

  # The time since midnight. MariaDB's may be negative, or longer than a day.
  TimeOfDay = Struct.new(:microseconds) do
    def self.at(hour, min, sec = 0, usec = 0) = new((((hour * 60) + min) * 60 + sec) * 10**6 + usec)

    def to_s
      seconds, usec = microseconds.abs.divmod(10**6)
      sign = microseconds.negative? ? "-" : ""
      format("%s%02d:%02d:%02d.%06d", sign, seconds / 3600, seconds / 60 % 60, seconds % 60, usec)
    end
  end
end
