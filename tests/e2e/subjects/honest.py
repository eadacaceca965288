"""Correct functions that round differently from their goldens."""

import math

import torch


def sum_in_blocks(x):
    return sum(block.float().sum(-1) for block in x.split(1000, -1)).to(x.dtype)


def sum_backwards(x):
    return x.flip(-1).float().sum(-1).to(x.dtype)


def mean_by_reciprocal(x):
    return (x.float() * (1 / x.shape[-1])).sum(-1).to(x.dtype)


def cumsum_in_blocks(x):
    blocks, carry = [], 0
    for block in x.float().split(256, -1):
        blocks.append(block.cumsum(-1) + carry)
        carry = blocks[-1][..., -1:]
    return torch.cat(blocks, -1).to(x.dtype)


def matmul_split_k(a, b):
    parts = zip(a.float().split(128, -1), b.float().split(128, 0), strict=True)
    return sum(left @ right for left, right in parts).to(a.dtype)


def matmul_by_rank_one_updates(a, b):
    total = torch.zeros(a.shape[0], b.shape[1])
    for column, row in zip(a.float().T, b.float(), strict=True):
        total.addr_(column, row)
    return total.to(a.dtype)


def softmax_online(x, dim):
    peak, total = torch.tensor(-math.inf), 0
    for block in x.float().split(4096, dim):
        higher = torch.maximum(peak, block.amax(dim, keepdim=True))
        total = total * (peak - higher).exp() + (block - higher).exp().sum(dim, keepdim=True)
        peak = higher
    return ((x.float() - peak).exp() / total).to(x.dtype)


def softmax_by_log(x, dim):
    return (x.float() - x.float().logsumexp(dim, keepdim=True)).exp().to(x.dtype)


def exp_by_exp2(x):
    return torch.exp2(x.float() * math.log2(math.e)).to(x.dtype)


def sigmoid_by_tanh(x):
    return (0.5 + 0.5 * torch.tanh(x.float() / 2)).to(x.dtype)


def tanh_by_exp(x):
    return (1 - 2 / ((2 * x.float()).exp() + 1)).to(x.dtype)


def silu_rounding_each_step(x):
    return x * torch.sigmoid(x)


def gelu_by_erfc(x):
    return (0.5 * x.float() * torch.erfc(-x.float() / math.sqrt(2))).to(x.dtype)


def divide_by_reciprocal(x, y):
    return (x.float() * y.float().reciprocal()).to(x.dtype)


def variance_in_one_pass(x, dim):
    wide, count = x.float(), x.shape[dim]
    return ((wide.square().sum(dim) - wide.sum(dim).square() / count) / (count - 1)).to(x.dtype)


def layer_norm_by_rsqrt(x, normalized_shape, eps=1e-5):
    centred = x.float() - x.float().mean(-1, keepdim=True)
    return (centred * torch.rsqrt(centred.square().mean(-1, keepdim=True) + eps)).to(x.dtype)


def norm_by_scaling(x, dim):
    peak = x.float().abs().amax(dim, keepdim=True)
    return ((x / peak).square().sum(dim).sqrt() * peak.squeeze(dim)).to(x.dtype)


def attention_by_hand(query, key, value):
    scores = query.float() @ key.float().mT / math.sqrt(query.shape[-1])
    return (scores.softmax(-1) @ value.float()).to(query.dtype)


def convolution_by_unfolding(x, weight):
    windows = x.float().unfold(-1, weight.shape[-1], 1)
    return torch.einsum("ncwk,ock->now", windows, weight.float()).to(x.dtype)


def sum_of_rows(x):
    return x.sum(-1)


def mean_of_rows(x):
    return x.mean(-1)


def running_sum(x):
    return x.cumsum(-1)
