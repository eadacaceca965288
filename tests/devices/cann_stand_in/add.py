"""Stands in for the script that CANN generates to build an operator. Its kernel is plain C++, under no checks."""

import json
import os
import subprocess
from pathlib import Path

from asc_op_compile_base.common import state

__version__ = "2.0.0"

SOURCE = """
#include <stdint.h>
#include "ttk/kernel.h"
static void entry(uint8_t* const* slots) {
  slots += SYNC_SLOTS;
  const float *x1 = (float*)slots[0], *x2 = (float*)slots[1];
  const int64_t *plan = (int64_t*)slots[4], count = COUNT;
  ((char*)slots[3])[0] = 1;
  for (int64_t i = 0; i < count; ++i) ((float*)slots[2])[i] = x1[i] + x2[i];
}
extern "C" const ttk::emulator::Kernel ttk_kernel = {"ascend910b", entry};
"""


def add(x1, x2, y, overrun=0, kernel_name="add"):
    print("what CANN prints must not disturb the replies")
    if x1["dtype"] != "float32":
        raise RuntimeError(f"bisheng: no kernel for {x1['dtype']}")
    with Path(os.environ["STAND_IN_LOG"]).open("a") as log:
        print(state.soc, state.mode, x1["shape"], file=log)
    metadata = {"kernelName": kernel_name, "binFileName": kernel_name, "binFileSuffix": ".o", "coreType": "MIX"}
    if state.mode == "static":
        count = x1["shape"][0] * x1["shape"][1]
        metadata |= {"blockDim": 1, "workspace": {"num": 1, "size": [64]}}
    else:
        count = "plan[0]"
        metadata |= {"kernelList": [{"kernelName": f"{kernel_name}_3"}], "workspace": {"num": 1, "size": [-1]}}
    folder = Path("kernel_meta")
    folder.mkdir()
    (folder / f"{kernel_name}.json").write_text(json.dumps(metadata))
    flags = [f"-DCOUNT={count}", "-DSYNC_SLOTS=1", f"-I{os.environ['STAND_IN_HEADERS']}", "-shared", "-fPIC"]
    command = ["g++", "-std=c++17", *flags, "-xc++", "-", "-o", folder / f"{kernel_name}.o"]
    subprocess.run(command, input=SOURCE, text=True, check=True)
