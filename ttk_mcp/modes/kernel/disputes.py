"""Where a row and the operator's shape inference disagree, the golden says which of them is wrong."""

from itertools import accumulate
from math import prod
from operator import mul

from ttk_mcp.errors import Fault, invalid_case
from ttk_mcp.operators.shape_check import differ_by_unit_axes
from ttk_mcp.operators.toolchain import Dispute
from ttk_mcp.tensors.spec import Shape


def settle(dispute: Dispute, golden: Shape, defaults: str) -> Fault | None:
    """None if the row only groups the axes in its own way. `defaults` names the attributes that it leaves unset."""
    if differ_by_unit_axes(golden, dispute.inferred):
        if regroups(dispute.inferred, dispute.declared):
            return None
        agreed = f"shape inference and the golden both give {dispute.inferred}"
        message = f"the row gives output {dispute.name} the shape {dispute.declared}, but {agreed}"
        raise invalid_case(message, f"Write {dispute.inferred} in output_shapes, or correct the inputs and attributes.")
    if differ_by_unit_axes(golden, dispute.declared):
        or_row = f", or set an attribute that it reads: the row leaves {defaults}" if defaults else ""
        return Fault("wrong_shape", f"{dispute}, and so does the golden", f"Correct the InferShape{or_row}.")
    return Fault(
        "wrong_shape", f"{dispute}, and the golden {golden}", "Make the row, the InferShape and the golden agree."
    )


def regroups(first: Shape, second: Shape) -> bool:
    """Whether one is the other with neighbouring axes merged, which a kernel's flat memory cannot tell apart."""
    first_ends, second_ends = ({1, *accumulate(shape, mul)} for shape in (first, second))
    return prod(first) == prod(second) and (first_ends <= second_ends or second_ends <= first_ends)
