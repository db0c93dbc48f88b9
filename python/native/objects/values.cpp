#include "objects/values.h"

#include "objects/errors.h"

#include <datetime.h>

#include <chrono>
#include <cstdlib>
#include <string_view>

namespace forebay::python {
namespace {

namespace chrono = std::chrono;

constexpr int64_t kSecond = 1'000'000;
constexpr int64_t kDay = 86'400 * kSecond;
// Python's years 1 to 9999, in days since 1970.
constexpr int64_t kFirstDay = -719'162;
constexpr int64_t kLastDay = 2'932'896;
// PostgreSQL's limit, the widest. Without one, 1E+999999999 would be written out as a gigabyte.
constexpr long kMaxDigits = 131'072;
constexpr long kMaxBits = 435'412;
constexpr const char *kTooManyDigits = "has more than 131072 digits";

PyObject *decimal_type = nullptr;
PyObject *binary_null = nullptr;

struct Date {
  int year, month, day;
};
struct Clock {
  int hour, minute, second, microsecond;
};

Date date_of(int64_t days) {
  const chrono::year_month_day date{chrono::sys_days{chrono::days{days}}};
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

int64_t days_of(PyObject *date) {
  const chrono::sys_days day = chrono::year{PyDateTime_GET_YEAR(date)} /
                               PyDateTime_GET_MONTH(date) / PyDateTime_GET_DAY(date);
  return day.time_since_epoch().count();
}

Clock clock_of(int64_t microseconds) {
  const auto seconds = static_cast<int>(microseconds / kSecond);
  return {seconds / 3600, seconds / 60 % 60, seconds % 60,
          static_cast<int>(microseconds % kSecond)};
}

int64_t microseconds_of(Clock clock) {
  return ((clock.hour * 60 + clock.minute) * 60 + clock.second) * kSecond + clock.microsecond;
}

PyObject *unreadable(const forebay_column &column, const char *what) {
  return fail(FOREBAY_DATA_ERROR, "22000", "column '%s' holds %s", column.name, what);
}

PyObject *to_date_or_datetime(const forebay_value &value, const forebay_column &column) {
  const bool is_date = value.type == FOREBAY_DATE;
  const int64_t days =
      is_date ? value.integer
              : chrono::floor<chrono::days>(chrono::microseconds{value.integer}).count();
  if (days < kFirstDay || days > kLastDay) {
    return unreadable(column, "a date outside Python's years 1 to 9999; cast it to text");
  }
  const Date date = date_of(days);
  if (is_date) {
    return PyDate_FromDate(date.year, date.month, date.day);
  }
  const Clock clock = clock_of(value.integer - days * kDay);
  return PyDateTimeAPI->DateTime_FromDateAndTime(
      date.year, date.month, date.day, clock.hour, clock.minute, clock.second, clock.microsecond,
      value.type == FOREBAY_INSTANT ? PyDateTime_TimeZone_UTC : Py_None,
      PyDateTimeAPI->DateTimeType);
}

PyObject *to_time(const forebay_value &value, const forebay_column &column) {
  if (value.integer < 0 || value.integer >= kDay) {
    return unreadable(column, "a time outside 00:00 to 23:59:59.999999; cast it to text");
  }
  const Clock clock = clock_of(value.integer);
  return PyTime_FromTime(clock.hour, clock.minute, clock.second, clock.microsecond);
}

PyObject *to_text(const forebay_value &value, const forebay_column &column) {
  PyObject *text = PyUnicode_DecodeUTF8(value.data, static_cast<Py_ssize_t>(value.size), nullptr);
  if (text == nullptr && PyErr_ExceptionMatches(PyExc_UnicodeError) != 0) {
    return unreadable(column, "text that is not UTF-8; cast it to a binary type");
  }
  return text;
}

PyObject *to_decimal(const forebay_value &value, const forebay_column &column) {
  const Ref text(to_text(value, column));
  PyObject *number = text ? PyObject_CallOneArg(decimal_type, text.get()) : nullptr;
  if (number == nullptr && PyErr_ExceptionMatches(PyExc_ArithmeticError) != 0) {
    return unreadable(column, "a decimal that Python cannot read; cast it to text");
  }
  return number;
}

// Whether the size that `object.method()` gives is within `limit`.
bool within(PyObject *object, const char *method, long limit) {
  const Ref size(PyObject_CallMethod(object, method, nullptr));
  return size && std::labs(PyLong_AsLong(size.get())) <= limit && PyErr_Occurred() == nullptr;
}

} // namespace

bool import_value_types() {
  PyDateTime_IMPORT;
  decimal_type = PyDateTimeAPI == nullptr ? nullptr : import_from("decimal", "Decimal");
  binary_null = decimal_type == nullptr ? nullptr : import_from("forebay._dbapi", "BinaryNull");
  return binary_null != nullptr;
}

bool is_timedelta(PyObject *object) { return PyDelta_Check(object); }

PyObject *type_code(int32_t type) {
  switch (type) {
  case FOREBAY_INTEGER:
  case FOREBAY_UNSIGNED:
    return as_object(&PyLong_Type);
  case FOREBAY_FLOAT:
    return as_object(&PyFloat_Type);
  case FOREBAY_BOOLEAN:
    return as_object(&PyBool_Type);
  case FOREBAY_BYTES:
    return as_object(&PyByteArray_Type); // as pyodbc says, though both give bytes
  case FOREBAY_DECIMAL:
    return decimal_type;
  case FOREBAY_DATE:
    return as_object(PyDateTimeAPI->DateType);
  case FOREBAY_TIME:
    return as_object(PyDateTimeAPI->TimeType);
  case FOREBAY_TIMESTAMP:
  case FOREBAY_INSTANT:
    return as_object(PyDateTimeAPI->DateTimeType);
  default:
    return as_object(&PyUnicode_Type);
  }
}

PyObject *to_python(const forebay_value &value, const forebay_column &column) {
  switch (value.type) {
  case FOREBAY_NULL:
    return Py_NewRef(Py_None);
  case FOREBAY_INTEGER:
    return PyLong_FromLongLong(value.integer);
  case FOREBAY_UNSIGNED:
    return PyLong_FromUnsignedLongLong(static_cast<uint64_t>(value.integer));
  case FOREBAY_FLOAT:
    return PyFloat_FromDouble(value.real);
  case FOREBAY_BOOLEAN:
    return PyBool_FromLong(value.integer);
  case FOREBAY_TEXT:
  case FOREBAY_UUID:
    return to_text(value, column);
  case FOREBAY_BYTES:
    return PyBytes_FromStringAndSize(value.data, static_cast<Py_ssize_t>(value.size));
  case FOREBAY_DECIMAL:
    return to_decimal(value, column);
  case FOREBAY_TIME:
    return to_time(value, column);
  case FOREBAY_DATE:
  case FOREBAY_TIMESTAMP:
  case FOREBAY_INSTANT:
    return to_date_or_datetime(value, column);
  default:
    return unreadable(column, "a type that is newer than this module");
  }
}

bool is_parameter_sequence(PyObject *object) {
  return PySequence_Check(object) != 0 && !PyUnicode_Check(object) &&
         PyObject_CheckBuffer(object) == 0 &&
         !PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_MAPPING);
}

bool Parameters::read_sequence(PyObject *sequence) {
  sequence_.reset(PySequence_Tuple(sequence));
  return sequence_ &&
         read(PySequence_Fast_ITEMS(sequence_.get()), PyTuple_GET_SIZE(sequence_.get()));
}

bool Parameters::read(PyObject *const *objects, Py_ssize_t count) {
  forebay_value *values = few_.data();
  const auto total = static_cast<size_t>(count);
  if (total > few_.size()) {
    values = many_ = PyMem_New(forebay_value, total);
    if (values == nullptr) {
      PyErr_NoMemory();
      return false;
    }
  }
  for (; size_ < total; ++size_) {
    values[size_] = {};
    if (!convert(objects[size_], values[size_])) {
      return false;
    }
  }
  return true;
}

bool Parameters::convert(PyObject *object, forebay_value &value) {
  if (object == Py_None) {
    value.type = FOREBAY_NULL;
  } else if (PyBool_Check(object)) {
    value = {.type = FOREBAY_BOOLEAN, .integer = object == Py_True ? 1 : 0};
  } else if (PyLong_Check(object)) {
    return convert_integer(object, value);
  } else if (PyUnicode_Check(object)) {
    return point_at(object, FOREBAY_TEXT, value);
  } else if (PyBytes_Check(object)) {
    return point_at(object, FOREBAY_BYTES, value);
  } else if (PyFloat_Check(object)) {
    value = {.type = FOREBAY_FLOAT, .real = PyFloat_AS_DOUBLE(object)};
  } else if (PyDateTime_Check(object)) {
    return convert_datetime(object, value);
  } else if (PyDate_Check(object)) {
    value = {.type = FOREBAY_DATE, .integer = days_of(object)};
  } else if (PyTime_Check(object)) {
    if (PyDateTime_TIME_GET_TZINFO(object) != Py_None) {
      return refuse("is a time with a zone, which would be lost; pass it as text");
    }
    value = {.type = FOREBAY_TIME,
             .integer = microseconds_of(
                 {PyDateTime_TIME_GET_HOUR(object), PyDateTime_TIME_GET_MINUTE(object),
                  PyDateTime_TIME_GET_SECOND(object), PyDateTime_TIME_GET_MICROSECOND(object)})};
  } else if (PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject *>(decimal_type))) {
    return convert_decimal(object, value);
  } else if (PyByteArray_Check(object) || PyMemoryView_Check(object)) {
    return point_at(keep(PyBytes_FromObject(object)), FOREBAY_BYTES, value);
  } else {
    return object == binary_null || convert_uuid(object, value);
  }
  return true;
}

// Last of all, so that a program with no UUIDs need not import their module.
bool Parameters::convert_uuid(PyObject *object, forebay_value &value) {
  static PyObject *uuid_type = nullptr;
  uuid_type = uuid_type != nullptr ? uuid_type : import_from("uuid", "UUID");
  if (uuid_type == nullptr) {
    return false;
  }
  if (PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject *>(uuid_type))) {
    return point_at(keep(PyObject_CallMethod(uuid_type, "__str__", "O", object)), FOREBAY_UUID,
                    value);
  }
  fail(FOREBAY_INVALID_ARGUMENT, "HY105",
       "parameter %zu is a %s; give each `?`, in order, None or a bool, int, float, str, bytes, "
       "Decimal, date, time, datetime or UUID",
       size_ + 1, Py_TYPE(object)->tp_name);
  return false;
}

bool Parameters::convert_integer(PyObject *object, forebay_value &value) {
  int overflow = 0;
  value = {.type = FOREBAY_INTEGER, .integer = PyLong_AsLongLongAndOverflow(object, &overflow)};
  if (overflow == 0) {
    return true;
  }
  return within(object, "bit_length", kMaxBits) ? convert_decimal(object, value)
                                                : refuse(kTooManyDigits);
}

bool Parameters::convert_decimal(PyObject *object, forebay_value &value) {
  // An exact Decimal, since a subclass may print itself in any way.
  const Ref number(as_object(Py_TYPE(object)) == decimal_type
                       ? Py_NewRef(object)
                       : PyObject_CallOneArg(decimal_type, object));
  if (!number || !point_at(keep(PyObject_Str(number.get())), FOREBAY_DECIMAL, value)) {
    return false;
  }
  const std::string_view usual(value.data, value.size);
  if (usual.size() <= kMaxDigits && usual.find_first_of("Ee") == std::string_view::npos) {
    return true;
  }
  if (!within(number.get(), "adjusted", kMaxDigits)) {
    return refuse(kTooManyDigits);
  }
  return point_at(keep(PyObject_CallMethod(number.get(), "__format__", "s", "f")), FOREBAY_DECIMAL,
                  value);
}

bool Parameters::convert_datetime(PyObject *object, forebay_value &value) {
  const Clock clock{PyDateTime_DATE_GET_HOUR(object), PyDateTime_DATE_GET_MINUTE(object),
                    PyDateTime_DATE_GET_SECOND(object), PyDateTime_DATE_GET_MICROSECOND(object)};
  PyObject *zone = PyDateTime_DATE_GET_TZINFO(object);
  value = {.type = FOREBAY_TIMESTAMP, .integer = days_of(object) * kDay + microseconds_of(clock)};
  if (!PyDateTime_CheckExact(object)) {
    // A subclass may hold more than the fields show, as pandas does with nanoseconds and NaT.
    const Ref plain(PyDateTimeAPI->DateTime_FromDateAndTimeAndFold(
        PyDateTime_GET_YEAR(object), PyDateTime_GET_MONTH(object), PyDateTime_GET_DAY(object),
        clock.hour, clock.minute, clock.second, clock.microsecond, zone,
        PyDateTime_DATE_GET_FOLD(object), PyDateTimeAPI->DateTimeType));
    if (!plain || PyObject_RichCompareBool(object, plain.get(), Py_EQ) != 1) {
      return refuse("holds more than a datetime can; round it to microseconds, or pass None");
    }
  }
  if (zone == Py_None) {
    return true;
  }
  const Ref offset(
      PyObject_CallMethod(as_object(PyDateTimeAPI->DateTimeType), "utcoffset", "O", object));
  if (offset && offset.get() != Py_None) {
    value.type = FOREBAY_INSTANT;
    value.integer -= PyDateTime_DELTA_GET_DAYS(offset.get()) * kDay +
                     PyDateTime_DELTA_GET_SECONDS(offset.get()) * kSecond +
                     PyDateTime_DELTA_GET_MICROSECONDS(offset.get());
  }
  return static_cast<bool>(offset);
}

bool Parameters::point_at(PyObject *text_or_bytes, int32_t type, forebay_value &value) {
  if (text_or_bytes == nullptr) {
    return false;
  }
  Py_ssize_t size = 0;
  if (type == FOREBAY_BYTES) {
    value.data = PyBytes_AS_STRING(text_or_bytes);
    size = PyBytes_GET_SIZE(text_or_bytes);
  } else {
    value.data = PyUnicode_AsUTF8AndSize(text_or_bytes, &size);
  }
  if (value.data == nullptr && PyErr_ExceptionMatches(PyExc_UnicodeError) != 0) {
    PyErr_Clear();
    return refuse("holds a lone surrogate, which UTF-8 cannot carry");
  }
  value.type = type;
  value.size = static_cast<size_t>(size);
  return value.data != nullptr;
}

PyObject *Parameters::keep(PyObject *temporary) {
  const Ref owned(temporary);
  if (owned && !temporaries_) {
    temporaries_.reset(PyList_New(0));
  }
  return owned && temporaries_ && PyList_Append(temporaries_.get(), temporary) == 0 ? temporary
                                                                                    : nullptr;
}

bool Parameters::refuse(const char *why) const {
  if (PyErr_Occurred() == nullptr) {
    fail(FOREBAY_DATA_ERROR, "22000", "parameter %zu %s", size_ + 1, why);
  }
  return false;
}

} // namespace forebay::python
