"""What a row's form decides: the operator's plan and the golden's. Rows of one form share the work."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ttk_mcp.cases.columns import DETERMINISM_ATTRIBUTE
from ttk_mcp.cases.model import Case
from ttk_mcp.errors import CaseError, invalid_case
from ttk_mcp.modes.e2e.binding import nearest_parameter, refusal
from ttk_mcp.modes.e2e.plan import Plan, Structure, plan_golden, plan_operator, structure_of
from ttk_mcp.modes.e2e.resolve import resolve

_RESERVED_ATTRIBUTES = (DETERMINISM_ATTRIBUTE, "CubeMathType")


@dataclass(frozen=True, eq=False)
class Setup:
    operator: Plan
    golden: Plan | None
    """For `golden_api`."""
    warnings: tuple[str, ...]
    golden_dtypes: dict[tuple[str, ...], list[str | None]] = field(default_factory=dict)
    """What the unpromoted golden has returned, by its source and the dtypes that it was given."""


@dataclass(frozen=True)
class _Form:
    api: str
    golden_api: str | None
    structure: Structure
    output_indexes: tuple[int, ...]
    inplace_indexes: tuple[int | None, ...]
    has_plugin: bool
    attribute_text: str
    attributes: dict[str, Any] = field(compare=False)


def setup_for(case: Case, *, has_plugin: bool) -> Setup:
    return _setup(
        _Form(
            case.operator,
            case.golden_api,
            structure_of(case.tensors),
            case.output_indexes,
            case.inplace_indexes,
            has_plugin,
            repr(case.attributes),
            case.attributes,
        )
    )


@lru_cache(maxsize=4096)
def _setup(form: _Form) -> Setup:
    # The golden comes first, as its module may be the one that registers a torch.ops operator.
    golden_api = resolve(form.golden_api) if form.golden_api and form.golden_api.lower() != "disable" else None
    api = resolve(form.api)
    attributes = {key: value for key, value in form.attributes.items() if key not in _RESERVED_ATTRIBUTES}
    warnings = ["the attribute CubeMathType has no effect"] if "CubeMathType" in form.attributes else []
    inplace_indexes = tuple(index for index in form.inplace_indexes if index is not None)
    operator = plan_operator(api, form.structure, attributes, form.output_indexes, inplace_indexes, warnings)
    try:
        golden = plan_golden(golden_api, operator, attributes) if golden_api else None
    except CaseError as error:
        _check_attributes(operator, None, has_plugin=True)  # a misspelling is the likelier cause
        raise invalid_case(f"golden_api: {error}", error.fault.next_step) from None
    warnings += _check_attributes(operator, golden, has_plugin=form.has_plugin)
    return Setup(operator, golden, tuple(warnings))


def _check_attributes(operator: Plan, golden: Plan | None, *, has_plugin: bool) -> list[str]:
    """An attribute that reaches nobody would leave the API's default tested in its place. Gives the warnings."""
    api = operator.binding.api
    unused = operator.binding.unused
    unused_by_golden = golden.binding.unused if golden else unused
    warnings = []
    for key in unused:
        nearest = nearest_parameter(api, key)
        if key in unused_by_golden and (nearest or not has_plugin):
            raise refusal(api, f"attributes: {api.path} has no parameter {key!r} to go with this row{nearest}")
        if key in unused_by_golden or nearest:
            warnings.append(f"{api.path} is not given the attribute {key!r}{nearest}")
    if golden:
        path = golden.binding.api.path
        warnings += [
            f"the golden {path} is not given the attribute {key!r}" for key in unused_by_golden if key not in unused
        ]
    return warnings
