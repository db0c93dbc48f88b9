"""The part of forebay.h that tests call through ctypes, on the library that Python is using."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_int32, c_int64, c_size_t, c_uint64
from ctypes import c_void_p as Pointer

import forebay

CONNECT_FAILED, LOGIN_REFUSED, DATABASE_ERROR, NOT_FOUND = 9, 10, 14, 19

library = ctypes.CDLL(forebay.library_path())
library.forebay_error_message.restype = c_char_p


class Request(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("timeout_ms", c_int64),
        ("site", c_uint64),
        ("user", c_char_p),
        ("password", c_char_p),
        ("principal", c_char_p),
        ("labels", Pointer),
        ("label_count", c_size_t),
        ("info", Pointer),
        ("info_destructor", Pointer),
    )


class Adapter(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("context", Pointer),
        ("destructor", CFUNCTYPE(None, Pointer)),
        ("create", CFUNCTYPE(c_int32, Pointer, POINTER(Request), POINTER(Pointer), Pointer)),
        ("validate", CFUNCTYPE(c_int32, Pointer, Pointer, Pointer)),
        ("reset", CFUNCTYPE(c_int32, Pointer, Pointer, Pointer)),
        ("destroy", CFUNCTYPE(None, Pointer, Pointer)),
    )


class Failure(Exception):
    """`args` is the status and the message."""


def call(name, *arguments):
    error = Pointer()
    if status := getattr(library, f"forebay_{name}")(*arguments, ctypes.byref(error)):
        message = library.forebay_error_message(error).decode()
        library.forebay_error_free(error)
        raise Failure(status, message)


def handle_from(name, *arguments):
    handle = c_uint64()
    call(name, *arguments, ctypes.byref(handle))
    return handle


def options(**values):
    """The array and the count."""
    texts = [str(part).encode() for pair in values.items() for part in pair]
    return (c_char_p * len(texts))(*texts), c_size_t(len(values))


def acquire(pool, **fields):
    request = Request(struct_size=ctypes.sizeof(Request), timeout_ms=5000, **fields)
    return handle_from("acquire", pool, ctypes.byref(request))
