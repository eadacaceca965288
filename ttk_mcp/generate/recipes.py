"""A recipe is a set of rules and a value for each free name in them. Following it gives a draft of a row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite, prod
from random import Random
from typing import Any

from ttk_mcp.generate import data
from ttk_mcp.generate.drafts import Draft
from ttk_mcp.generate.interface import Combination, Interface, Operand
from ttk_mcp.generate.rules import Rule, is_size
from ttk_mcp.tensors.dtypes import DTYPES, SPELLINGS
from ttk_mcp.tensors.spec import DataRange, Shape, Slot, TensorSpec

TRIED_DTYPES = (
    "float32", "int32", "bool", "complex64", "float16", "bfloat16", "float64", "int64", "int16", "int8", "uint8",
)  # fmt: skip
"""For an operator without an OpDef."""

MOST_RANK = 8

IMAGE_FORMATS = (("NCHW", "NCDHW"), ("NHWC", "NDHWC"))

_MOST_SPELT_OUT = 1024
_AXIS_FORMATS = ("NCHW", "NHWC", "HWCN", "CHWN", "NCL", "NCDHW", "NDHWC", "DHWCN")
_DEFAULT = object()


class Unfit(Exception):
    """The recipe gives no row: a condition fails, or a rule has no meaning for these sizes."""


@dataclass(frozen=True)
class Recipe:
    interface: Interface
    rules: Mapping[str, Rule]
    """By target."""
    conditions: tuple[Rule, ...] = ()
    column: int = 0
    """Among the interface's combinations, or else the tried dtypes."""
    shape: Shape = ()
    axis: int = 0
    """Wraps round to fit the shape, and keeps its sign."""
    sizes: Mapping[str, int] = field(default_factory=dict)
    members: int = 3
    values: str = data.PLAIN
    indices: str = data.INDICES[0]
    view: str = ""
    formats: tuple[str, ...] = ()
    """For tensors of their rank, in place of ND. Some operators declare ND, and then ask where the channels are."""
    seed: int = 0

    @property
    def combination(self) -> Combination | None:
        return self.interface.combinations[self.column] if self.interface.combinations else None

    @property
    def letters(self) -> list[str]:
        return list(dict.fromkeys(letter for rule in self.rules.values() for letter in rule.sizes))

    def size(self, letter: str) -> int:
        """A letter that has no size yet takes a small one of its own, which is odd or even with the rank."""
        return self.sizes.get(letter, 2 + 2 * (ord(letter) % 4) + 7 * (len(self.shape) % 2))

    def with_rules(self, rules: tuple[Rule, ...]) -> "Recipe":
        return replace(self, rules={**self.rules, **{rule.target: rule for rule in rules}})

    def draft(self) -> Draft:
        return _Following(self).draft()


class _Following:
    """The scope in which one recipe's rules are evaluated, each once and when first needed."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, interface = recipe, recipe.interface
        operands = (*interface.inputs, *interface.outputs)
        self._places = {operand.name: (at, operand) for at, operand in reversed(list(enumerate(operands)))}
        self._defaults = {attribute.name: attribute.default for attribute in interface.attributes}
        self._known: dict[str, Any] = {}
        self._pending: set[str] = set()
        self._member = 0
        self._has_indices = False

    def draft(self) -> Draft:
        recipe, interface = self._recipe, self._recipe.interface
        for condition in recipe.conditions:
            if not self._evaluate(condition):
                raise Unfit(f"the rule `{condition.text}` excludes it")
        inputs = tuple(self._input(operand) for operand in interface.inputs)
        given = {name: self._get(name) for name in recipe.rules if "." not in name}
        attributes = {
            name: _as_lists(value)
            for name, value in given.items()
            if value is not _DEFAULT and (value is not None or name in self._defaults)
        }
        outputs = tuple(self._output(at, operand, inputs) for at, operand in enumerate(interface.outputs, len(inputs)))
        settled = tuple(each.shares is not None or f"{each.name}.shape" in recipe.rules for each in interface.outputs)
        return Draft(interface, inputs, attributes, outputs, settled, self._has_indices)

    def read(self, name: str) -> Any:
        recipe = self._recipe
        owner, _, aspect = name.partition(".")
        match aspect or name:
            case "rank" if aspect:
                return len(self.read(f"{owner}.shape"))
            case "size" if aspect:
                return prod(self.read(f"{owner}.shape"))
            case "shape" if aspect:
                return self._shape(owner)
            case "dtype" if aspect:
                return self._dtype(owner)
            case "SHAPE":
                return recipe.shape
            case "AXIS":
                rank = len(recipe.shape) or 1
                return recipe.axis % rank - rank * (recipe.axis < 0)
            case "DTYPE":
                return recipe.combination.dtypes[0] if recipe.combination else TRIED_DTYPES[recipe.column]
            case "DEFAULT":
                return _DEFAULT
        if name not in self._defaults and name not in self._places and is_size(name):
            return recipe.size(name)
        value = self._get(name) if name in recipe.rules else _DEFAULT
        return self._defaults.get(name) if value is _DEFAULT else value

    def call(self, function: str, arguments: list[Any]) -> Any:
        functions: dict[str, Callable[..., Any]] = {
            "len": len,
            "min": min,
            "max": max,
            "prod": lambda sizes: prod(map(int, sizes)),
            "code": lambda dtype: DTYPES[SPELLINGS[dtype]].acl_id,
            "replace": lambda shape, axis, size: _spliced(shape, axis, (size,)),
            "drop": lambda shape, axis: _spliced(shape, axis, ()),
            "vary": self._vary,
            "broadcast": self._broadcast,
            "axes": lambda rank: tuple(sorted(self._distinct(self._random.randint(1, rank), rank))),
            "permutation": lambda rank: self._distinct(rank, rank),
            "distinct": self._distinct,
        }
        return functions[function](*arguments)

    @cached_property
    def _random(self) -> Random:
        return Random(self._recipe.seed)

    def _vary(self, shape: Shape, axis: int) -> Shape:
        size = shape[axis]
        other = self._random.choice((size, size + 3, 2 * size + 1, 1, 7, 16, 33, 0))
        return _spliced(shape, axis, (other if self._member else size,))

    def _broadcast(self, shape: Shape) -> Shape:
        ones = self._distinct(self._random.randint(1, max(1, len(shape) - 1)), len(shape))
        kept = tuple(1 if axis in ones else size for axis, size in enumerate(shape))
        return kept[0 in ones and self._random.random() < 0.5 :]

    def _distinct(self, count: int, bound: int) -> Shape:
        if count > _MOST_SPELT_OUT:
            raise ValueError(f"a row spells out at most {_MOST_SPELT_OUT} values")
        return tuple(self._random.sample(range(bound), count))

    def _get(self, target: str) -> Any:
        if target not in self._known:
            if target in self._pending:
                raise Unfit(f"the rule `{self._recipe.rules[target].text}` depends on itself")
            self._pending.add(target)
            self._known[target] = self._evaluate(self._recipe.rules[target])
        return self._known[target]

    def _evaluate(self, rule: Rule) -> Any:
        try:
            return rule.expression(self)
        except (TypeError, ValueError, LookupError, ArithmeticError) as error:
            raise Unfit(f"the rule `{rule.text}` cannot be followed: {error}") from None

    def _shape(self, name: str) -> Shape | None:
        rules, target = self._recipe.rules, f"{name}.shape"
        if target in rules:
            return None if (shape := self._get(target)) is None else self._checked(target, shape)
        if name not in rules:
            raise Unfit(f"{target} is not known before the operator is asked, so no rule can read it")
        match self._get(name):
            case None:
                return None
            case ((*first,), *rest):
                return 1 + len(rest), len(first)
            case (*items,):
                return (len(items),)
        return (1,)

    def _checked(self, target: str, shape: Any) -> Shape:
        if not isinstance(shape, tuple) or not all(type(size) is int and size >= 0 for size in shape):
            raise Unfit(f"the rule `{self._recipe.rules[target].text}` gives {shape!r:.60}, which is not a shape")
        if len(shape) > MOST_RANK:
            raise Unfit(f"{target} would have more than {MOST_RANK} axes")
        return shape

    def _dtype(self, name: str) -> str:
        combination, target = self._recipe.combination, f"{name}.dtype"
        declared = combination and combination.dtypes[self._places[name][0]]
        if target not in self._recipe.rules:
            return declared or self.read("DTYPE")
        stated = SPELLINGS.get(str(self._get(target)))
        if stated is None or declared not in (None, stated):
            raise Unfit(f"the rule `{self._recipe.rules[target].text}` {'excludes it' if stated else 'gives no dtype'}")
        return stated

    def _input(self, operand: Operand) -> Slot:
        name, recipe = operand.name, self._recipe
        if (shape := self._shape(name)) is None or (name in recipe.rules and self._get(name) is None):
            if recipe.combination and not operand.optional:
                raise Unfit(f"{name} is required, and the rules omit it")
            return None
        dtype = self._dtype(name)
        spec = self._spec(self._places[name][0], shape, dtype, self._range(name, dtype))
        if not operand.is_list:
            return self._viewed(spec, operand)
        members, target = [spec], f"{name}.shape"
        for self._member in range(1, recipe.members):
            again = self._checked(target, self._evaluate(recipe.rules[target])) if target in recipe.rules else shape
            members.append(replace(spec, shape=again))
        self._member = 0
        return tuple(self._viewed(member, operand) for member in members)

    def _output(self, at: int, operand: Operand, inputs: tuple[Slot, ...]) -> Slot:
        """Unless a rule gives its shape, the first input's holds the place."""
        if operand.shares is not None:
            return inputs[operand.shares]
        recipe, name = self._recipe, operand.name
        model = next(filter(None, inputs), TensorSpec(recipe.shape, "float32"))
        members = model if isinstance(model, tuple) else (model,) * recipe.members
        shapes = [member.shape for member in members if member]
        if f"{name}.shape" in recipe.rules:
            if (stated := self._shape(name)) is None:
                return None
            shapes = [stated] * len(shapes)
        specs = tuple(self._spec(at, shape, self._dtype(name), DataRange()) for shape in shapes)
        return specs if operand.is_list else specs[0]

    def _spec(self, at: int, shape: Shape, dtype: str, values: DataRange) -> TensorSpec:
        format = self._recipe.combination.formats[at] if self._recipe.combination else "ND"
        if format == "ND":
            format = next((each for each in self._recipe.formats if len(each) == len(shape)), format)
        if "C0" in format or "FRACTAL" in format:
            raise Unfit("tiled formats are not generated; write such rows yourself, with their ori shapes")
        if format in _AXIS_FORMATS and at == 0 and len(shape) != len(format):
            raise Unfit(f"the format {format} has {len(format)} axes")
        if format in _AXIS_FORMATS and at == 0 and self.read("data_format") in _other_formats(format):
            raise Unfit(f"the attribute data_format contradicts the format {format}")
        return TensorSpec(shape, dtype, values, format, ori_format=format)

    def _range(self, name: str, dtype: str) -> DataRange:
        recipe, target = self._recipe, f"{name}.range"
        if target not in recipe.rules:
            return data.data_range(recipe.values, dtype) or data.data_range(data.PLAIN, dtype) or DataRange()
        numbers = self._get(target)
        if not isinstance(numbers, tuple) or len(numbers) < 2 or not all(isinstance(n, int | float) for n in numbers):
            raise Unfit(f"the rule `{recipe.rules[target].text}` gives {numbers!r:.60}, not (low, high)")
        low, high, *planted = numbers
        if low > high:
            if self.read(f"{name}.size"):
                raise Unfit(f"the rule `{recipe.rules[target].text}` leaves no value")
            return DataRange(low, low)
        follows_a_size = recipe.rules[target].names and DTYPES[dtype].is_integral and isfinite(high - low)
        if not follows_a_size or planted or name in recipe.rules:
            return DataRange(low, high, tuple(planted))
        self._has_indices = True
        return data.index_range(recipe.indices, low, min(high, DTYPES[dtype].integer_range[1] - 2))

    def _viewed(self, spec: TensorSpec, operand: Operand) -> TensorSpec:
        """One or another of the inputs stays dense, as a fault may need strides that differ."""
        recipe, (at, _) = self._recipe, self._places[operand.name]
        is_written = any(output.shares == at for output in recipe.interface.outputs)
        if not recipe.view or operand.name in recipe.rules or (is_written and recipe.view == "expanded"):
            return spec
        stays_dense = len(recipe.interface.inputs) + operand.is_list > 1 and self._random.random() < 0.3
        return spec if stays_dense else replace(spec, view=data.view(recipe.view, spec.shape))


def _other_formats(format: str) -> list[str]:
    return [other for other in _AXIS_FORMATS if other != format]


def _spliced(shape: Shape, axis: int | tuple[int], sizes: Shape) -> Shape:
    at = range(len(shape))[axis[0] if isinstance(axis, tuple) else axis]
    return (*shape[:at], *sizes, *shape[at + 1 :])


def _as_lists(value: Any) -> Any:
    if value is _DEFAULT:
        raise Unfit("DEFAULT stands only for a whole attribute")
    return [_as_lists(item) for item in value] if isinstance(value, tuple) else value
