"""Runs a golden without its operator."""

import linecache
import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from ttk_mcp.devices.model import Device
from ttk_mcp.errors import CaseError, Fault
from ttk_mcp.generate.answers import Refusal, Results, Sample
from ttk_mcp.modes.trial import Arrays, Trial
from ttk_mcp.runs.job import Job
from ttk_mcp.runs.pipeline import open_trial
from ttk_mcp.settings import Settings
from ttk_mcp.tensors.arrays import Array, cast, dtype_name
from ttk_mcp.tensors.dtypes import DTYPES

_SPARE_BYTES = (1 << 30) + (os.cpu_count() or 1) * (16 << 20)
_SAMPLED = 4096
_SHOWN_VALUES = 6


def consult(
    promote: bool, uses_golden: bool, asks_operator: bool, settings: Settings, device: Device, job: Job
) -> Results | Refusal:
    """Whether the golden takes the case, and what it returns. An operator is asked only whether it refuses."""
    try:
        trial = open_trial(_without_build(settings, job), device, job)
        with _bounded_memory(), np.errstate(all="ignore"):
            inputs = trial.make_inputs()
            goldens = trial.golden(inputs, promote=promote and trial.can_promote) if uses_golden else []
            raised = _ask_operator(trial, inputs) if asks_operator else ""
    except (CaseError, MemoryError) as error:
        return Refusal("golden", str(error) or "out of memory")
    if isinstance(raised, Refusal):
        return raised
    if raised and not uses_golden:
        return Refusal("operator", raised)
    arrays = [array for array in goldens if array is not None]
    is_telling = not arrays or any(_finite(array.flat[:_SAMPLED]).mean() > 0.25 for array in arrays if array.size)
    return Results(tuple(array.shape for array in arrays), tuple(map(dtype_name, arrays)), is_telling, raised)


def sample(
    settings: Settings, device: Device, job: Job
) -> tuple[str, list[Sample], list[Sample], list[str], Fault | None]:
    """The golden's source, its inputs and outputs, warnings, and what stopped it."""
    source, inputs, outputs, warnings = "", [], [], []
    try:
        trial = open_trial(_without_build(settings, job), device, job)
        source, warnings = trial.golden_source, trial.warnings
        arrays = trial.make_inputs()
        inputs = [_sample(array) for array in arrays if array is not None]
        goldens = trial.golden(arrays, promote=trial.can_promote)
    except CaseError as error:
        return source, inputs, outputs, warnings, error.fault
    outputs = [_sample(golden) for golden in goldens if golden is not None]
    declared = [spec.shape for spec in trial.output_specs if spec]
    for index, (output, shape) in enumerate(zip(outputs, declared, strict=False)):
        if output.shape != shape and index not in trial.context.case.unknown_shape_indexes:
            message = f"the golden gives output {index} the shape {output.shape}; the row says {shape}"
            return source, inputs, outputs, warnings, Fault("wrong_shape", message, "Correct the golden or the row.")
    return source, inputs, outputs, warnings, None


def _without_build(settings: Settings, job: Job) -> Settings:
    return replace(settings, dumps=replace(settings.dumps, prepare_only=job.row.mode == "kernel"))


def _ask_operator(trial: Trial, inputs: Arrays) -> str | Refusal:
    """A `raise` or `assert` of the function's own is a refusal. Any other error may be the fault that a row should find."""
    try:
        if trial.context.case.mode == "aclnn":
            trial.build(inputs, trial.legs[0])
        else:
            trial.execute(inputs, trial.legs[0])
    except CaseError as error:
        file, line = str(error.fault.facts.get("file", "")), int(error.fault.facts.get("line", 0))
        statement = linecache.getline(file, line).lstrip()
        is_meant = trial.context.case.mode == "aclnn" or statement.startswith(("raise ", "assert ", "torch._check"))
        return Refusal("operator", str(error)) if is_meant else str(error)
    return ""


@contextmanager
def _bounded_memory() -> Iterator[None]:
    """A guess, such as the outer product of two long vectors, can ask for more memory than the machine has."""
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    used = int(Path("/proc/self/statm").read_bytes().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (used + _SPARE_BYTES if soft == resource.RLIM_INFINITY else soft, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _numbers(array: Array) -> Array:
    """In a dtype that numpy itself has."""
    dtype = DTYPES[dtype_name(array)]
    return array if array.dtype.kind in "biufc" else cast(array, "int8" if dtype.is_integral else "float32")


def _finite(array: Array) -> Array:
    return np.asarray(np.isfinite(_numbers(array)))


def _sample(array: Array) -> Sample:
    values = _numbers(array).reshape(-1)
    finite = values[_finite(values)]
    shown = [_text(value) for value in values[:_SHOWN_VALUES]] + ["..."] * (values.size > _SHOWN_VALUES)
    span = (_text(finite.min()), _text(finite.max())) if finite.size > 1 and values.dtype.kind != "c" else ("", "")
    return Sample(array.shape, dtype_name(array), f"[{', '.join(shown)}]", *span, values.size - finite.size)


def _text(value: np.generic) -> str:
    return f"{value.item():.5g}" if value.dtype.kind in "fc" else str(value)
