"""Functions with one fault each. `@fault` gives the finding that should come first, and the row that exposes it."""

import math
import random

import torch

FAULTS = {}


def fault(kind, golden, shapes, dtypes="float32", **cells):
    def register(function):
        golden_api = golden if isinstance(golden, str) else f"faulty.{golden.__name__}"
        row = {"api_name": f"faulty.{function.__name__}", "golden_api": golden_api, "tensor_view_shapes": repr(shapes)}
        row["tensor_dtypes"] = repr(tuple(dtypes.split()))
        FAULTS[function.__name__] = kind, row | {column: repr(value) for column, value in cells.items()}
        return function

    return register


def double(x):
    return x * 2


def row_sums(x):
    return x.sum(-1)


def row_maxima(x):
    return x.amax(-1)


def row_means(x):
    return x.mean(-1)


def row_variances(x):
    return x.var(-1)


def softmax(x):
    return x.softmax(-1)


def running_sums(x):
    return x.cumsum(-1)


def transposed(x):
    return x.T.contiguous()


def midpoint(x, y):
    return ((x.long() + y.long()) // 2).to(x.dtype)


def rms_norm(x):
    return (x / x.double().square().mean(-1, keepdim=True).sqrt()).to(x.dtype)


def scatter_max(var, indices, updates):
    return var.scatter_reduce(0, indices[:, None].expand_as(updates), updates, "amax")


def scatter_add(var, indices, updates):
    return var.scatter_add(1, indices, updates)


def linear(x, weight, bias):
    return x @ weight + bias


def to_integers(x):
    return x.round().int()


PAIR = ((37, 70), (37, 70))
LARGE = {"input_data_ranges": ((-100, 100),)}
TRANSPOSED = {"tensor_storage_shapes": ((9, 6),), "tensor_view_strides": ((1, 6),)}


@fault("unwritten_output", double, ((8, 64),))
def returns_an_empty_buffer(x):
    return torch.empty_like(x)


@fault("unwritten_output", double, ((8, 64),), "int32", **LARGE)
def writes_every_other_row(x):
    out = torch.empty_like(x)
    out[::2] = x[::2] * 2
    return out


@fault("unwritten_output", softmax, ((8, 33),), "float16")
def returns_its_zeroed_buffer(x):
    return torch.zeros_like(x)


@fault("unwritten_output", double, ((1000,),))
def stops_halfway(x):
    out = torch.empty_like(x)
    out[:500] = x[:500] * 2
    return out


@fault("tail_block", "torch.add", ((100003,), (100003,)))
def drops_the_tail(x, y):
    out = torch.empty_like(x)
    end = x.numel() // 256 * 256
    out.view(-1)[:end] = (x + y).view(-1)[:end]
    return out


@fault("tail_block", double, ((5, 70),), "float16")
def zeroes_the_tail_of_each_row(x):
    out = x * 2
    out[..., x.shape[-1] // 16 * 16 :] = 0
    return out


@fault("tail_block", "torch.relu", ((1050,),), "bfloat16")
def copies_the_tail(x):
    end = len(x) // 64 * 64
    return torch.cat([x[:end].relu(), x[end:]])


@fault("tail_block", double, ((20,),))
def is_shorter_than_its_block(x):
    out = torch.zeros_like(x)
    out[: len(x) // 128 * 128] = x[: len(x) // 128 * 128] * 2
    return out


@fault("tail_block", row_sums, ((6, 1003),))
def sums_whole_blocks_only(x):
    return x[..., : x.shape[-1] // 8 * 8].sum(-1)


@fault("tail_block", row_maxima, ((12, 50),), input_data_ranges=((-9, -1),))
def pads_a_maximum_with_zeros(x):
    return torch.nn.functional.pad(x, (0, -x.shape[-1] % 16)).amax(-1)


@fault("tail_block", "torch.matmul", ((40, 19), (19, 24)))
def drops_the_last_k(a, b):
    return a[:, :-1] @ b[:-1]


@fault("tail_block", "torch.matmul", ((37, 8), (8, 41)))
def computes_whole_tiles_only(a, b):
    out = torch.zeros(len(a), b.shape[1])
    rows, columns = len(a) // 16 * 16, b.shape[1] // 16 * 16
    out[:rows, :columns] = a[:rows] @ b[:, :columns]
    return out


@fault("tail_block", double, ((4096,),))
def each_tile_misses_its_end(x):
    out = x * 2
    out.view(-1, 512)[:, -8:] = 0
    return out


@fault("one_block", double, ((4096,),))
def one_block_is_not_doubled(x):
    out = x * 2
    out[1024:1280] = x[1024:1280]
    return out


@fault("one_block", "torch.matmul", ((64, 8), (8, 64)), "float16")
def one_tile_is_zero(a, b):
    out = a @ b
    out[16:32, 32:48] = 0
    return out


@fault("one_block", "torch.add", PAIR)
def first_row_subtracts(x, y):
    return torch.cat([x[:1] - y[:1], x[1:] + y[1:]])


@fault("one_block", row_sums, ((6, 1024),))
def loses_one_partial_sum(x):
    return x[:, :256].sum(-1) + x[:, 384:].sum(-1)


@fault("wrong_layout", double, ((24, 24),))
def transposes(x):
    return (x * 2).T.contiguous()


@fault("wrong_layout", transposed, ((5, 9),), "int32", **LARGE)
def reshapes_for_a_transpose(x):
    return x.reshape(9, 5).clone()


@fault("wrong_layout", double, ((2, 3, 4, 5),), "bfloat16")
def writes_channels_last(x):
    return (x * 2).permute(0, 2, 3, 1).reshape(x.shape)


@fault("wrong_layout", double, ((64, 64),), "float16")
def writes_fractal_tiles(x):
    return (x * 2).view(4, 16, 4, 16).permute(2, 0, 1, 3).reshape(x.shape)


@fault("wrong_layout", "torch.matmul", ((12, 16), (16, 16)))
def transposes_one_operand(a, b):
    return a @ b.T


@fault("wrong_layout", "torch.add", ((16, 16), (16,)))
def broadcasts_along_the_wrong_axis(x, y):
    return x + y[:, None]


@fault("shifted", double, ((5000,),), "float16")
def reads_one_ahead(x):
    return torch.cat([x[1:], x[-1:]]) * 2


@fault("shifted", double, ((7, 30),))
def rolls_rows(x):
    return (x * 2).roll(2, 0)


@fault("shifted", running_sums, ((4, 50),), "int64", **LARGE)
def sums_exclusively(x):
    return x.cumsum(-1) - x


@fault("shifted", double, ((2048,),))
def every_core_reads_the_first_block(x):
    return x[:256].repeat(8) * 2


@fault("shifted", "torch.mul", ((999,), (999,)))
def one_operand_starts_late(x, y):
    return x * y.roll(-8)


@fault("shifted", "torch.mul", ((2048,), (2048,)))
def one_operand_never_advances(x, y):
    return x * y[:256].repeat(8)


@fault("shifted", "torch.trace", ((9, 12),))
def sums_the_next_diagonal(x):
    return x.diagonal(1).sum()


@fault("scale", double, ((33, 17),), "bfloat16")
def negates(x):
    return x * -2


@fault("scale", row_variances, ((20, 64),))
def variance_is_biased(x):
    return x.var(-1, correction=0)


@fault("scale", "torch.trace", ((9, 9),))
def halves_a_scalar(x):
    return x.trace() / 2


@fault("scale", softmax, ((8, 64),))
def forgets_to_normalise(x):
    return (x - x.amax(-1, keepdim=True)).exp()


@fault("scale", double, ((40,),), "complex64")
def conjugates(x):
    return (x * 2).conj().resolve_conj()


@fault("offset", "torch.add", PAIR, "float16")
def adds_a_half(x, y):
    return x + y + 0.5


@fault("offset", linear, ((9, 8), (8, 12), (12,)))
def forgets_the_bias(x, weight, bias):
    return x @ weight


@fault("offset", "torch.argmax", ((100,),))
def counts_from_one(x):
    return x.argmax() + 1


@fault("offset", running_sums, ((1024,),), input_data_ranges=((0, 1),))
def loses_the_carry(x):
    return x.view(-1, 128).cumsum(-1).view(-1)


@fault("low_precision", "torch.add", PAIR)
def adds_in_half(x, y):
    return (x.half() + y.half()).float()


@fault("low_precision", "torch.matmul", ((20, 64), (64, 20)))
def rounds_operands_to_bfloat16(a, b):
    return a.bfloat16().float() @ b.bfloat16().float()


@fault("low_precision", row_sums, ((16, 2000),), "bfloat16", input_data_ranges=((0, 1),))
def accumulates_in_its_own_dtype(x):
    total = torch.zeros_like(x[:, 0])
    for column in x.unbind(1):
        total += column
    return total


@fault("low_precision", row_variances, ((16, 200),), input_data_ranges=((999, 1001),))
def variance_cancels(x):
    return (x.square().mean(-1) - x.mean(-1).square()) * (200 / 199)


@fault("low_precision", double, ((50,),), "int64", input_data_ranges=((2**30, 2**40),))
def goes_through_float32(x):
    return (x.float() * 2).long()


@fault("low_precision", to_integers, ((200,),), **LARGE)
def truncates(x):
    return x.int()


@fault("overflow", softmax, ((8, 64),), "float16", input_data_ranges=((-20, 20),))
def exponentiates_without_the_maximum(x):
    return x.exp() / x.exp().sum(-1, keepdim=True)


@fault("overflow", softmax, ((8, 64),), "bfloat16", input_data_ranges=((100, 200),))
def overflows_everywhere(x):
    return x.exp() / x.exp().sum(-1, keepdim=True)


@fault("overflow", rms_norm, ((8, 64),), "float16", input_data_ranges=((-900, 900),))
def divides_by_an_infinity(x):
    return x / x.square().mean(-1, keepdim=True).sqrt()


@fault("overflow", midpoint, ((300,), (300,)), "int8", input_data_ranges=((-128, 127),))
def midpoint_wraps(x, y):
    return (x + y) // 2


@fault("overflow", row_sums, ((30, 90),), "int64", input_data_ranges=((0, 2**30),))
def sums_in_32_bits(x):
    return x.sum(-1).int().long()


@fault("special_values", "torch.maximum", PAIR, input_data_ranges=((-1, 1, math.nan),))
def ignores_nan(x, y):
    return torch.fmax(x, y)


@fault("special_values", "torch.sign", ((90,),), input_data_ranges=((-1, 1, 0),))
def divides_zero_by_zero(x):
    return x / x.abs()


@fault("special_values", "torch.relu", ((90,),), "float16", input_data_ranges=((-1, 1, -math.inf),))
def masks_an_infinity_by_multiplying(x):
    return x * (x > 0)


SCATTER = {"dtypes": "float32 int64 float32", "input_data_ranges": ((-2, 2), (0, 9), (-2, 2))}


@fault("duplicate_index", scatter_max, ((10, 8), (9,), (9, 8)), **SCATTER)
def last_update_wins(var, indices, updates):
    out = var.clone()
    for row, update in zip(indices, updates, strict=True):
        out[row] = torch.maximum(var[row], update)
    return out


@fault("duplicate_index", scatter_max, ((10, 8), (45,), (45, 8)), **SCATTER)
def last_of_many_updates_wins(var, indices, updates):
    return last_update_wins(var, indices, updates)


@fault("duplicate_index", scatter_add, ((4, 10), (4, 7), (4, 7)), **SCATTER)
def scatters_without_accumulating(var, indices, updates):
    return var + torch.zeros_like(var).scatter(1, indices, updates)


@fault("noncontiguous", double, ((6, 9),), **TRANSPOSED)
def ignores_strides(x):
    return x.as_strided(x.shape, torch.empty(x.shape).stride()) * 2


@fault("noncontiguous", double, ((20,),), tensor_storage_shapes=((30,),), tensor_view_offsets=(5,))
def ignores_the_offset(x):
    return x.as_strided(x.shape, x.stride(), 0) * 2


@fault("wrong_shape", row_sums, ((4, 5),))
def keeps_the_axis(x):
    return x.sum(-1, keepdim=True)


@fault("wrong_dtype", double, ((4, 5),), "float16")
def stays_wide(x):
    return x.float() * 2


@fault("input_modified", double, ((4, 5),))
def works_in_place(x):
    return x.mul_(2).clone()


@fault("nondeterministic", double, ((40, 5),))
def adds_noise(x):
    return x * 2 + torch.randn_like(x) * 0.01


@fault("nondeterministic", double, ((400,),))
def loses_a_random_element(x):
    return (x * 2).index_fill(0, torch.tensor(random.SystemRandom().randrange(400)), 9)


@fault(
    "tolerance_too_tight", softmax, ((8, 64),), "float16", precision_tolerances=((1e-7, 0),), absolute_precision=1e-12
)
def is_right(x):
    return (x.float() - x.float().logsumexp(-1, keepdim=True)).exp().half().nextafter(torch.ones_like(x))


def noisy_double(x):
    return x * 2 + random.SystemRandom().randrange(1, 10**6)


def naive_softmax(x):
    return x.exp() / x.exp().sum(-1, keepdim=True)


def half_double(x):
    return (x * 2).half().to(x.dtype)


@fault("golden_error", noisy_double, ((8, 9),), "int32")
def has_a_noisy_golden(x):
    return x * 2


@fault("golden_error", naive_softmax, ((8, 64),), input_data_ranges=((-900, 900),))
def has_a_golden_that_overflows(x):
    return x.softmax(-1)


@fault("golden_error", half_double, ((8, 64),))
def has_a_narrow_golden(x):
    return x * 2


@fault("invalid_case", "torch.matmul", ((4, 5), (6, 7)))
def refuses_what_the_golden_refuses(a, b):
    return a @ b


@fault("exception", double, ((6, 9),), **TRANSPOSED)
def cannot_flatten_a_view(x):
    return (x.view(-1) * 2).view(x.shape)


@fault("unexplained", "torch.sin", ((30, 30),))
def is_another_function(x):
    return x.cos()


@fault("unexplained", "torch.div", PAIR, input_data_ranges=((1, 9),))
def swaps_its_operands(x, y):
    return y / x


@fault("unexplained", "torch.gt", PAIR)
def compares_magnitudes(x, y):
    return x.abs() > y.abs()


@fault("unexplained", row_means, ((30, 31),))
def takes_the_median(x):
    return x.median(-1).values
