"""Reads a model without its weights.

Protobuf parses a whole message or none of it, so we first walk the wire format of the mapped file
and step over large tensors' data. Those pages are never read.
"""

import mmap
import os
from typing import Any

import onnx
from google.protobuf.message import DecodeError, Message

from einloom.errors import InputError

# Anything smaller is kept, as it may be part of a shape.
LARGE_BYTES = 1 << 14
VARINT, LENGTH_DELIMITED = 0, 2
FIXED_BYTES = {1: 8, 5: 4}
LFS_POINTER = b"version https://git-lfs"
ABSENT_DATA = onnx.TensorProto(data_location=onnx.TensorProto.EXTERNAL).SerializeToString()


def read_model(path: str) -> onnx.ModelProto:
    """A tensor whose data was left out is marked as external."""
    is_text = path.lower().endswith(".onnxtxt")
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError("a model must be a plain file, and not a directory, a pipe or a device")
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data.read(len(LFS_POINTER)) == LFS_POINTER:
                raise InputError("this only points to a model; fetch that with 'git lfs pull'")
            model = _parse_text(data) if is_text else _parse_binary(data)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}") from None
    except InputError:
        raise
    except (DecodeError, LookupError, RecursionError, ValueError):
        model = onnx.ModelProto()
    if not model.HasField("graph") or not model.opset_import:
        raise InputError("this is not an ONNX model, or it is cut short; export or fetch it again")
    return model


def has_broken_text(message: Message) -> bool:
    """Protobuf gives bytes for a name that is not UTF-8. This is too slow to ask of every model."""
    for field, value in message.ListFields():
        items: Any = [value] if isinstance(value, Message | str | bytes | int | float) else value
        if field.type == field.TYPE_STRING and any(isinstance(x, bytes) for x in items):
            return True
        if field.message_type is not None and any(map(has_broken_text, items)):
            return True
    return False


def _parse_text(data: mmap.mmap) -> onnx.ModelProto:
    from onnx.parser import ParseError, parse_model

    try:
        return parse_model(data[:].decode("utf-8-sig", "replace").replace("\u00a0", " "))
    except ParseError as error:
        cause = error.args[0].decode() if isinstance(error.args[0], bytes) else str(error)
        raise InputError(" ".join(cause.split())) from None


def _parse_binary(data: mmap.mmap) -> onnx.ModelProto:
    small = _without_weights(data, 0, len(data), onnx.ModelProto.DESCRIPTOR)
    return onnx.ModelProto.FromString(small)


def _without_weights(data: mmap.mmap, at: int, end: int, message: Any) -> bytes:
    kept = []
    while at < end:
        start = at
        key, after_key = _read_varint(data, at)
        if key & 7 == LENGTH_DELIMITED:
            length, body = _read_varint(data, after_key)
        elif key & 7 == VARINT:
            length, body = 0, _read_varint(data, after_key)[1]
        else:
            length, body = FIXED_BYTES[key & 7], after_key
        at = body + length
        if at > end:
            raise DecodeError
        field = message.fields_by_number.get(key >> 3) if length >= LARGE_BYTES else None
        if field is not None and field.message_type is not None:
            inner = _without_weights(data, body, at, field.message_type)
            kept += [data[start:after_key], _varint(len(inner)), inner]
        elif field is not None and field.name.endswith("_data"):
            kept.append(ABSENT_DATA)
        else:
            kept.append(data[start:at])
    return b"".join(kept)


def _read_varint(data: mmap.mmap, at: int) -> tuple[int, int]:
    value = 0
    for count in range(10):
        value |= (data[at + count] & 127) << 7 * count
        if data[at + count] < 128:
            return value, at + count + 1
    raise DecodeError


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
