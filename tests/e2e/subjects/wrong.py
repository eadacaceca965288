"""Functions that are each wrong in one small way."""

import math

import torch


def add_drops_last_element(x, y):
    out = x + y
    out.view(-1)[-1] = 0
    return out


def add_through_half(x, y):
    return (x + y).half().to(x.dtype)


def add_with_bias(x, y):
    return x + y + 1e-3


def multiply_scaled(x, y):
    return x * y * (1 + 16 * max(torch.finfo(x.dtype).eps, 2**-14))


def sum_skips_last_column(x, dim):
    return x[..., :-1].sum(dim)


def sum_accumulates_narrow(x, dim):
    total = torch.zeros_like(x[..., 0])
    for column in x.unbind(dim):
        total += column
    return total


def mean_counts_padding(x, dim):
    return x.sum(dim) / (x.shape[dim] + 1)


def variance_is_biased(x, dim):
    return x.var(dim, correction=0)


def matmul_drops_last_k(a, b):
    return (a[:, :-1].float() @ b[:-1].float()).to(a.dtype)


def matmul_through_bfloat16(a, b):
    return a.bfloat16().float() @ b.bfloat16().float()


def matmul_one_tile_transposed(a, b):
    out = (a.float() @ b.float()).to(a.dtype)
    out[:4, :4] = out[:4, :4].T.clone()
    return out


def softmax_zeroes_last_columns(x, dim):
    out = x.softmax(dim)
    out[..., -32:] = 0
    return out


def softmax_is_all_zeros(x, dim):
    return torch.zeros_like(x)


def softmax_is_uniform(x, dim):
    return torch.full_like(x, 1 / x.shape[dim])


def softmax_without_max(x, dim):
    return x.exp() / x.exp().sum(dim, keepdim=True)


def gelu_by_tanh(x):
    return torch.nn.functional.gelu(x, approximate="tanh")


def gelu_by_sigmoid(x):
    return x * torch.sigmoid(1.702 * x)


def relu_leaks(x):
    return torch.nn.functional.leaky_relu(x, 1e-3)


def exp_with_short_constant(x):
    return torch.exp2(x * round(math.log2(math.e), 2))


def layer_norm_eps_outside_root(x, normalized_shape, eps=1e-5):
    return (x - x.mean(-1, keepdim=True)) / (x.std(-1, correction=0, keepdim=True) + eps)


def cumsum_forgets_one_carry(x, dim):
    return torch.cat([x[..., :-3].cumsum(dim), x[..., -3:].cumsum(dim)], dim)


def round_halves_upwards(x):
    return (x + 0.5).floor()


def remainder_truncates(x, y):
    return torch.fmod(x, y)


def maximum_ignores_nan(x, y):
    return torch.fmax(x, y)


def amax_starts_from_zero(x, dim):
    return x.amax(dim).clamp(min=0)


def floor_divide_truncates(x, y):
    return torch.div(x, y, rounding_mode="trunc")
