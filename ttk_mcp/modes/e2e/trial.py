"""An E2E case on a device: a Python API called through its framework."""

from collections.abc import Iterator, Sequence
from zlib import crc32

from ttk_mcp.cases.model import flatten
from ttk_mcp.devices.torch_backend import CPU, select
from ttk_mcp.errors import CaseError, Fault
from ttk_mcp.modes.data_files import read_files
from ttk_mcp.modes.e2e.call import Call, Results
from ttk_mcp.modes.e2e.dtypes import dtypes_of
from ttk_mcp.modes.e2e.frameworks import Function, framework_for, to_array
from ttk_mcp.modes.e2e.golden import WIDER, Golden
from ttk_mcp.modes.e2e.hooks import hook_arguments, run_input_hook, run_preprocess
from ttk_mcp.modes.e2e.setup import setup_for
from ttk_mcp.modes.inputs import draw_inputs, fix_values
from ttk_mcp.modes.trial import Arrays, Context, Execution, Trial
from ttk_mcp.plugins.calls import Arguments, Hook
from ttk_mcp.plugins.faults import USER_ERRORS, fault_from
from ttk_mcp.plugins.loader import load_plugin
from ttk_mcp.plugins.third_party import run_third_party
from ttk_mcp.tensors.arrays import Array, dtype_name, same_bytes
from ttk_mcp.tensors.poison import poisoned
from ttk_mcp.tensors.spec import TensorSpec
from ttk_mcp.tensors.views import storage_shape, view_of

_WARMUP_CALLS = 5


def open_trial(context: Context) -> Trial:
    return E2eTrial(context)


class E2eTrial(Trial):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        case, legs = context.case, context.settings.legs
        card = select(context.device)
        self._plugin = plugin = load_plugin(context.hooks)
        self._setup = setup_for(case, has_plugin=bool(context.hooks.files))
        self._plan = self._setup.operator
        self._api = self._plan.binding.api
        self._framework = framework_for(self._api.library, card)
        self._specs = flatten(case.tensors)
        self._seed = crc32(f"{context.settings.seed}:{case.name}".encode())
        self._golden = Golden(context, self._setup, self._specs, plugin.golden, self._seed, self.warnings)
        self._compiled: dict[str, Function] = {}
        self._outputs: Arrays | None = None

        dtypes = [spec.dtype for index, spec in enumerate(self._specs) if spec and index not in self._plan.poisoned]
        for dtype in dtypes:
            self._framework.dtype(dtype)
        wanted = {"eager": legs.eager is not False, "graph_cst": legs.const, "graph_dyn": legs.dynamic}
        self.legs = tuple(leg for leg, is_on in wanted.items() if is_on)
        self.warnings += self._setup.warnings
        self.golden_source = self._golden.source
        self.golden_is_independent = not (self._golden.is_same_function and card is CPU and wanted["eager"])
        self.can_promote = not WIDER.keys().isdisjoint((*dtypes, *self._plan.dtype_arguments))

    def make_inputs(self) -> Arrays:
        case, plan = self.context.case, self._plan
        inputs = draw_inputs(self.context, plan.outs, self.warnings)
        if plan.binding.fixed:
            fix_values(inputs, case, [plan.binding.fixed.get(slot) for slot in range(len(case.tensors))])
        if self._plugin.input:
            host = framework_for(self._api.library, CPU)
            pairs = zip(self._specs, inputs, strict=True)
            storages = [
                None if spec is None or array is None else host.adopt(array, spec.dtype) for spec, array in pairs
            ]
            call = Call(plan, host, self._specs, storages)
            run_input_hook(self._plugin.input, call, inputs, self.context, self.warnings)
        return inputs

    def execute(self, inputs: Arrays, leg: str) -> Execution:
        call, before = self._prepare(inputs)
        if self._outputs is None:  # Only once: a repeat that draws other numbers is not deterministic.
            self._framework.seed(self._seed)
        results = self._launch(call, leg)
        outputs = self._read(results)
        faults = tuple(self._modified_inputs(call, before)) + tuple(self._resized_outs(call))
        if not outputs:
            step = "Return the result, or name what it writes in output_tensor_indexes or inplace_input_indexes."
            faults += (Fault("wrong_shape", f"{self._api.path} returned no tensor", step),)
        self._outputs = outputs
        self._golden.sources = call.sources(results)
        self.output_groups = (*results.groups, *[None] * len(results.gradients))
        self._framework.release(results.values + results.gradients)
        return Execution(outputs, faults)

    def golden(self, inputs: Arrays, *, promote: bool) -> Arrays:
        if self._golden.is_stored:
            return self._stored(self.context.case.golden_files)
        return self._golden.compute(inputs, promote=promote)

    def expected_dtypes(self, goldens: Arrays) -> list[str | None]:
        actual = dtypes_of(self._outputs or [])
        if self.golden_is_independent or self._outputs is None:
            return self._golden.expected_dtypes(goldens, actual)
        return actual

    def third_party(self, inputs: Arrays) -> Arrays | None:
        def arguments(hook: Hook) -> Arguments:
            call = self._golden.call(self._plan, inputs, {})
            return hook_arguments(call, self.context, self.warnings, lean=True, device="cpu")

        if any(files := self.context.case.third_party_files):
            return self._stored(files)
        return run_third_party(self._plugin, arguments, self.context.settings.providers)

    def measure(self, inputs: Arrays, leg: str) -> list[float]:
        timing, function = self.context.settings.timing, self._function(leg)
        skipped = _WARMUP_CALLS * timing.warmup
        call, times = None, []
        for _ in range(skipped + timing.repeats):
            if call is None or self._plan.written > self._plan.poisoned or self._api.backward:
                call = self._prepare(inputs)[0]
            times.append(self._time(call, function))
        return times[skipped:]

    def _stored(self, files: Sequence[str | None]) -> Arrays:
        """Raw files have no shape or dtype of their own, and take those of the outputs."""
        specs = [None if each is None else TensorSpec(each.shape, dtype_name(each)) for each in self._outputs or ()]
        return read_files(files, specs)

    def _time(self, call: Call, function: Function) -> float:
        kept: list[Results] = []
        try:
            with self._framework.running(is_own=True, deterministic=False):  # poison would be timed too
                took = self._framework.card.time(lambda: kept.append(call.run(function, self._golden.upstream)))
        except USER_ERRORS as error:
            raise self._refusal(error) from None
        self._framework.release(kept[0].values + kept[0].gradients)
        return took

    def _prepare(self, inputs: Arrays) -> tuple[Call, Arrays]:
        """The operator's own tensors, and what their storages hold as it starts."""
        before, storages = list(inputs), []
        for index, spec in enumerate(self._specs):
            if spec and index in self._plan.poisoned:
                before[index] = poisoned(storage_shape(spec), spec.dtype)
            array = before[index]
            storages.append(None if spec is None or array is None else self._framework.upload(array, spec.dtype))
        call = Call(self._plan, self._framework, self._specs, storages)
        if self._plugin.npu_preprocess:
            run_preprocess(self._plugin.npu_preprocess, call, self.context, self.warnings)
            before = [None if array is None else array.copy() for array in map(to_array, storages)]
        return call, before

    def _launch(self, call: Call, leg: str) -> Results:
        function = self._function(leg)
        level = self.context.settings.deterministic_level or self.context.case.attributes.get(
            "batch_deterministic_level"
        )
        try:
            with self._framework.running(is_own=self._api.is_own, deterministic=bool(level)):
                results = call.run(function, self._golden.upstream)
            self._framework.card.synchronize()
        except CaseError:
            raise
        except USER_ERRORS as error:
            raise self._refusal(error) from None
        return results

    def _read(self, results: Results) -> Arrays:
        try:
            return [to_array(value) for value in (*results.values, *results.gradients)]
        except USER_ERRORS as error:
            message = f"the result of {self._api.path} cannot be read: {error}".splitlines()[0]
            raise CaseError("fail", Fault("wrong_dtype", message, "Return tensors or numbers.")) from None

    def _refusal(self, error: BaseException) -> CaseError:
        # The compiler's own failures are not the operator's refusal, whatever `expect_error` says.
        is_compiler = type(error).__module__.startswith(("torch._dynamo", "torch._inductor"))
        is_compiler &= type(error).__name__ != "TorchRuntimeError"
        return CaseError("error", fault_from(error, "compile_error" if is_compiler else "exception", self._api.path))

    def _function(self, leg: str) -> Function:
        if leg == "eager":
            return self._api.function
        if leg not in self._compiled:
            graph = self._plugin.torch_graph
            function = Hook(graph, "torch_graph").run() if graph else self._api.function
            fullgraph = self.context.settings.legs.fullgraph
            self._compiled[leg] = self._framework.compile(function, dynamic=leg == "graph_dyn", fullgraph=fullgraph)
        return self._compiled[leg]

    def _modified_inputs(self, call: Call, before: Arrays) -> Iterator[Fault]:
        for index, (spec, storage, original) in enumerate(zip(self._specs, call.storages, before, strict=True)):
            is_written = index in self._plan.written
            if spec is None or original is None or (is_written and not spec.view):
                continue
            now = to_array(storage)
            assert now is not None
            if is_written and now.shape == original.shape:
                now = now.copy()
                view_of(now, spec)[...] = view_of(original, spec)
            if not _identical(now, original):
                yield self._modification(index, is_written)

    def _modification(self, index: int, is_written: bool) -> Fault:
        tensor = self._plan.describe(index)
        if is_written:
            message = f"{self._api.path} wrote to the storage of {tensor} outside its view"
            return Fault("input_modified", message, "Address it through its strides and storage offset.")
        step = "Work on a copy, or if the write is meant, name the input in inplace_input_indexes."
        return Fault("input_modified", f"{self._api.path} changed its input {tensor}", step)

    def _resized_outs(self, call: Call) -> Iterator[Fault]:
        for index in self._plan.poisoned:
            spec = self._specs[index]
            if spec and all(spec.shape) and (shape := tuple(call.tensors[index].shape)) != spec.shape:
                message = f"{self._api.path} resized {self._plan.describe(index)} from {spec.shape} to {shape}"
                yield Fault("wrong_shape", message, "Give the slot the result's shape, or an empty one such as (0,).")


def _identical(first: Array, second: Array) -> bool:
    return first.shape == second.shape and first.dtype == second.dtype and same_bytes(first, second)
