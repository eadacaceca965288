"""The dtypes that a case may name. Pure Python, so that reading cases needs no numpy."""

from dataclasses import dataclass
from math import frexp, inf, ldexp, prod
from typing import Literal

DTypeKind = Literal["bool", "int", "uint", "float", "complex"]


@dataclass(frozen=True)
class DType:
    name: str
    kind: DTypeKind
    bits: int
    """Of one element on a device."""
    acl_id: int
    """Its value in `aclDataType`, which is also its value in `ge::DataType`."""
    aliases: str = ""
    promoted: str | None = None
    """What a promoted golden computes in; None where nothing is wider."""

    @property
    def is_integral(self) -> bool:
        return self.kind in ("bool", "int", "uint")

    @property
    def itemsize(self) -> int:
        """Bytes per element on the host, where a value narrower than a byte takes a whole one."""
        return max(self.bits // 8, 1)

    @property
    def integer_range(self) -> tuple[int, int]:
        """The least and greatest value of an integral dtype."""
        if self.kind == "int":
            return -(2 ** (self.bits - 1)), 2 ** (self.bits - 1) - 1
        return 0, 1 if self.kind == "bool" else 2**self.bits - 1

    def device_bytes(self, shape: tuple[int, ...]) -> int:
        return (prod(shape) * self.bits + 7) // 8


DTYPES = {
    dtype.name: dtype
    for dtype in (
        DType("float16", "float", 16, 1, "f16 fp16 half", "float32"),
        DType("bfloat16", "float", 16, 27, "bf16 bfp16", "float32"),
        DType("float32", "float", 32, 0, "f32 fp32 float", "float64"),
        DType("float64", "float", 64, 11, "f64 fp64 double"),
        DType("float8_e4m3fn", "float", 8, 36, "f8_e4m3fn fp8_e4m3fn", "float32"),
        DType("float8_e5m2", "float", 8, 35, "f8_e5m2 fp8_e5m2", "float32"),
        DType("float8_e8m0", "float", 8, 37, "f8_e8m0 fp8_e8m0 float8_e8m0fnu"),
        DType("hifloat8", "float", 8, 34, "hif8 hifp8", "float32"),
        DType("float4_e2m1", "float", 4, 40, "f4_e2m1 fp4_e2m1 float4_e2m1fn f4_e2m1fn fp4_e2m1fn"),
        DType("float4_e1m2", "float", 4, 41, "f4_e1m2 fp4_e1m2 float4_e1m2fn f4_e1m2fn fp4_e1m2fn hifloat4"),
        DType("complex32", "complex", 32, 33, "c32", "complex64"),
        DType("complex64", "complex", 64, 16, "c64", "complex128"),
        DType("complex128", "complex", 128, 17, "c128"),
        DType("int4", "int", 4, 29, "s4"),
        DType("int8", "int", 8, 2, "s8"),
        DType("int16", "int", 16, 6, "s16"),
        DType("int32", "int", 32, 3, "s32"),
        DType("int64", "int", 64, 9, "s64"),
        DType("uint1", "uint", 1, 30, "u1 s1 int1"),
        DType("uint8", "uint", 8, 4, "u8"),
        DType("uint16", "uint", 16, 7, "u16"),
        DType("uint32", "uint", 32, 8, "u32"),
        DType("uint64", "uint", 64, 10, "u64"),
        DType("bool", "bool", 8, 12),
    )
}
"""By canonical name."""

SPELLINGS = {spelling: name for name, dtype in DTYPES.items() for spelling in (name, *dtype.aliases.split())}
"""The canonical name for each accepted spelling."""

BY_ACL_ID = {dtype.acl_id: dtype for dtype in DTYPES.values()}


def promoted_name(name: str) -> str:
    """The dtype that a promoted golden gets in place of this one, which is the same where nothing is wider."""
    return DTYPES[name].promoted or name


@dataclass(frozen=True)
class FloatLimits:
    epsilon: float
    """The step above 1."""
    smallest: float
    smallest_normal: float
    largest: float
    overflow: float = inf
    """The least magnitude that rounds to infinity, in a dtype that has one."""

    def ulp(self, magnitude: float) -> float:
        """The step above a value; at the top of the range, the step below."""
        binade = ldexp(0.5, frexp(min(magnitude, self.largest))[1]) if magnitude else 0.0
        return max(binade * self.epsilon, self.smallest)


def _ieee(exponent_bits: int, fraction_bits: int) -> FloatLimits:
    epsilon, top = 2.0**-fraction_bits, 2.0 ** (2 ** (exponent_bits - 1) - 1)
    return FloatLimits(epsilon, 2 / top * epsilon, 2 / top, top * (2 - epsilon), top * (2 - epsilon / 2))


FLOAT_LIMITS = {
    "float16": _ieee(5, 10),
    "bfloat16": _ieee(8, 7),
    "float32": _ieee(8, 23),
    "float64": _ieee(11, 52),
    "float8_e5m2": _ieee(5, 2),
    "float8_e4m3fn": FloatLimits(2**-3, 2**-9, 2**-6, 448),
    "float8_e8m0": FloatLimits(1, 2**-127, 2**-127, 2.0**127),
    "hifloat8": FloatLimits(2**-3, 2**-22, 2**-15, 32768, 40960),
    "float4_e2m1": FloatLimits(0.5, 0.5, 1, 6),
    "float4_e1m2": FloatLimits(0.25, 0.25, 1, 1.75),
}

COMPLEX_PARTS = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}
"""The dtype of the real and imaginary parts."""
