"""How to call an API for a row: its arguments, and which tensors are results. Rows of one form share a plan."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ttk_mcp.errors import CaseError, invalid_case
from ttk_mcp.modes.e2e.binding import Binding, Form, SlotValue, bind
from ttk_mcp.modes.e2e.resolve import Api
from ttk_mcp.modes.e2e.signatures import overloads_of
from ttk_mcp.modes.e2e.values import DTypeValue, GeneratorValue
from ttk_mcp.tensors.spec import Slot, TensorSpec

Structure = tuple[Form | int, ...]
"""For each slot: a tensor, omitted, or the length of a list."""

_IN_PLACE_OPERATOR = re.compile(r"__(i(add|sub|mul|(true|floor)?div|mod|pow|and|x?or|[lr]shift)|setitem)__")


@dataclass(frozen=True)
class Plan:
    binding: Binding
    structure: Structure
    outs: tuple[int, ...]
    """Slots that are only written, and start poisoned."""
    shown: tuple[int, ...]
    """Slots that are the results; when there are none, the return value is."""
    appended: tuple[int, ...]
    """Slots that are read back after those."""

    @cached_property
    def call(self) -> tuple[list[Any], dict[str, Any]]:
        return self.binding.arguments()

    @cached_property
    def spans(self) -> list[range]:
        """Where each slot lies among the flat tensors."""
        spans = [range(0)]
        for form in self.structure:
            spans.append(range(spans[-1].stop, spans[-1].stop + (form if isinstance(form, int) else 1)))
        return spans[1:]

    @cached_property
    def poisoned(self) -> frozenset[int]:
        """Flat indexes."""
        return frozenset(index for slot in self.outs for index in self.spans[slot])

    @cached_property
    def written(self) -> frozenset[int]:
        """Flat indexes."""
        return frozenset(index for slot in (*self.shown, *self.appended) for index in self.spans[slot])

    @cached_property
    def dtype_arguments(self) -> list[str]:
        return [value.name for value in self.binding.values.values() if isinstance(value, DTypeValue)]

    @cached_property
    def takes_generator(self) -> bool:
        return any(isinstance(value, GeneratorValue) for value in self.binding.values.values())

    def describe(self, index: int) -> str:
        """A flat tensor, as a message names it."""
        slot = next(slot for slot, span in enumerate(self.spans) if index in span)
        name = self.binding.slots[slot].name
        member = f"[{index - self.spans[slot].start}]" if isinstance(self.structure[slot], int) else ""
        return f"{name}{member} (slot {slot})"


def structure_of(slots: tuple[Slot, ...]) -> Structure:
    return tuple(["tensor" if isinstance(s, TensorSpec) else "omitted" if s is None else len(s) for s in slots])


def plan_operator(
    api: Api,
    structure: Structure,
    attributes: Mapping[str, Any],
    output_indexes: tuple[int, ...],
    inplace_indexes: tuple[int, ...],
    warnings: list[str],
) -> Plan:
    forms = _forms(structure)
    if outside := [index for index in output_indexes if index not in forms]:
        raise invalid_case(f"output_tensor_indexes names slot {outside[0]}, and the row has {len(forms)} slots")
    is_in_place = _is_in_place(api, attributes)
    outs = tuple(slot for slot in output_indexes if forms[slot] != "omitted" and not (is_in_place and slot == 0))
    forms = {slot: form for slot, form in forms.items() if form != "omitted" or slot not in output_indexes}
    try:
        binding = bind(api, forms, outs, attributes)
    except CaseError:
        if not outs or any(each.is_out for overload in overloads_of(api) for each in overload.parameters):
            raise
        binding, outs = bind(api, _without(forms, outs), (), attributes), ()
        warnings.append(f"{api.path} has no `out`, so output_tensor_indexes is not used: its return value is compared")

    declared = tuple(sorted({_inplace_slot(binding, index) for index in inplace_indexes}))
    shown = (0,) if is_in_place and 0 in binding.slots else outs
    by_schema = [slot for slot, each in binding.slots.items() if each.is_written and forms[slot] != "omitted"]
    appended = sorted((set(by_schema) - set(shown)) | (set(declared) - set(outs)))
    return Plan(binding, structure, tuple(slot for slot in outs if slot not in declared), shown, tuple(appended))


def plan_golden(api: Api, operator: Plan, attributes: Mapping[str, Any]) -> Plan:
    """Another API for the same tensors. It is given the operator's outputs only if it cannot do without them."""
    forms, attributes = _passed(operator, attributes)
    try:
        binding = bind(api, _without(forms, operator.outs), (), attributes)
    except CaseError:
        if not operator.outs:
            raise
        binding = bind(api, forms, operator.outs, attributes)
        return Plan(binding, operator.structure, operator.outs, operator.outs, ())
    return Plan(binding, operator.structure, (), (0,) if _is_in_place(api, attributes) else (), ())


def plan_substitute(api: Api, operator: Plan, attributes: Mapping[str, Any]) -> Plan:
    """Another function that stands in for the operator, and writes what it writes."""
    forms, attributes = _passed(operator, attributes)
    return replace(operator, binding=bind(api, forms, operator.outs, attributes))


def _passed(operator: Plan, attributes: Mapping[str, Any]) -> tuple[dict[int, Form], dict[str, Any]]:
    """The slots that the operator is given, and the attributes that are not their values."""
    forms = {slot: form for slot, form in _forms(operator.structure).items() if slot in operator.binding.slots}
    return forms, {key: value for key, value in attributes.items() if key not in operator.binding.fixed.values()}


def _forms(structure: Structure) -> dict[int, Form]:
    return {slot: "list" if isinstance(form, int) else form for slot, form in enumerate(structure)}


def _without(forms: dict[int, Form], slots: tuple[int, ...]) -> dict[int, Form]:
    return {slot: form for slot, form in forms.items() if slot not in slots}


def _is_in_place(api: Api, attributes: Mapping[str, Any]) -> bool:
    """By torch's conventions, which a user's function is not assumed to follow."""
    if not api.is_own or api.library != "torch":
        return False
    if api.name.endswith("__"):
        return bool(_IN_PLACE_OPERATOR.fullmatch(api.name))
    return api.name.endswith("_") or str(attributes.get("inplace")).lower() in ("true", "1")


def _inplace_slot(binding: Binding, index: int) -> int:
    """As in TTK the index counts positional arguments. Where that is not a tensor, it can only mean a slot."""
    positional = binding.arguments(with_defaults=True)[0]
    if 0 <= index < len(positional) and isinstance(argument := positional[index], SlotValue):
        return argument.index
    if index in binding.slots:
        return index
    raise invalid_case(f"inplace_input_indexes names {index}, which is not a tensor argument of {binding.api.path}")
