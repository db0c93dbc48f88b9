# frozen_string_literal: true

require "bigdecimal"
require "date"

module Forebay
  # Converts the values that frame.h does not, to and from a type and a payload.
  module Values
    EPOCH = Date.new(1970, 1, 1).jd
    SIGNED = (-(2**63)...2**63)
    UNSIGNED = (2**63...2**64)
    # Past what any database takes; the digits of 1e1000000000 would fill the memory.
    MOST_EXPONENT = 200_000
    TAKEN_AS_UTF8 = [Encoding::UTF_8, Encoding::US_ASCII].freeze

    module_function

    def encode(value)
      case value
      when String then string(value)
      when Symbol then string(value.name)
      when Integer then integer(value)
      when BigDecimal then decimal(value)
      when Time then [Native::INSTANT, microseconds(value)]
      when DateTime then encode(value.gregorian.to_time)
      when Date then [Native::DATE, in_range(value.jd - EPOCH)]
      when Timestamp then [Native::TIMESTAMP, microseconds(clock_in_utc(value))]
      when TimeOfDay then [Native::TIME, in_range(value.microseconds)]
      else raise ArgumentError, "a value cannot be a #{value.class}"
      end
    end

    def decode(type, payload)
      case type
      when Native::DECIMAL then BigDecimal(payload)
      when Native::DATE then Date.jd(payload + EPOCH, Date::GREGORIAN)
      when Native::TIME then TimeOfDay.new(payload)
      when Native::TIMESTAMP then Timestamp.from(instant(payload))
      when Native::INSTANT then instant(payload)
      else refuse("this gem is too old to know values of type #{type}")
      end
    end

    def string(value)
      return [Native::BYTES, value] if value.encoding == Encoding::BINARY

      [Native::TEXT, TAKEN_AS_UTF8.include?(value.encoding) ? value : value.encode("UTF-8")]
    rescue EncodingError
      refuse("text in #{value.encoding} cannot be converted to UTF-8")
    end

    def integer(value)
      return [Native::INTEGER, value] if SIGNED.cover?(value)

      UNSIGNED.cover?(value) ? [Native::UNSIGNED, value - (2**64)] : [Native::DECIMAL, value.to_s]
    end

    def decimal(value)
      if value.exponent.abs > MOST_EXPONENT
        refuse("a decimal's exponent must be within #{MOST_EXPONENT} of zero")
      end
      [Native::DECIMAL, value.to_s("F").delete_suffix(".0")]
    end

    # Time.utc turns 30 February into a day in March.
    def clock_in_utc(stamp)
      time = Time.utc(*stamp)
      Timestamp.from(time) == stamp ? time : refuse("there is no such time as #{stamp}")
    end

    def microseconds(time)
      exact = time.to_r * 1_000_000
      refuse("times are exact to the microsecond; use floor(6)") unless exact.denominator == 1
      in_range(exact.to_i)
    end

    def in_range(number) = SIGNED.cover?(number) ? number : refuse("a date or time is out of range")

    def instant(microseconds) = Time.at(*microseconds.divmod(1_000_000), :usec).utc

    def refuse(message) = raise(Error.for(Native::DATA_ERROR, "22000", message, 0), cause: nil)
  end
end
