"""Stands in for every module of CANN's compiler package that the adapter uses. Installed as its __init__.py."""

import os
import struct
import sys
from contextlib import nullcontext
from math import prod
from types import SimpleNamespace

state = SimpleNamespace(soc=None, mode=None)


def set_current_compile_soc_info(soc, core_type):
    state.soc = soc


class OpContext:
    def __init__(self, mode):
        self.mode = mode

    def __enter__(self):
        state.mode = self.mode
        return self

    def __exit__(self, *_):
        state.mode = None

    def add_op_info(self, info):
        pass

    def get_compile_info(self):
        return {}


def OpInfo(name, type):
    return SimpleNamespace()


def build_config(**options):
    return nullcontext()


def do_op_tiling(op_type, compile_info, inputs, outputs, compile_info_hash=None, timer=None, attrs=None):
    if inputs[0]["shape"] != inputs[1]["shape"]:
        raise RuntimeError("the shapes differ")
    if attrs[0]["value"] < 0:
        os.abort()
    data = struct.pack("<q", prod(inputs[0]["shape"]) + attrs[0]["value"])
    return {"block_dim": 1, "tiling_key": 3, "tiling_data": data, "workspaces": [64], "local_memory_size": -1}


for _name in (
    "common",
    "common.platform.platform_info",
    "common.context.op_context",
    "common.context.op_info",
    "common.buildcfg",
    "asc_op_compiler.op_tiling",
):
    sys.modules[f"{__name__}.{_name}"] = sys.modules[__name__]
