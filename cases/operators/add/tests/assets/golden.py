"""What Add must compute. ttk finds this file because it lies in the operator's tests/assets/."""

__golden__ = {"kernel": {"add": "add_golden"}, "aclnn": {"aclnnAdd": "aclnn_add_golden"}}


def add_golden(x1, x2, **_):
    """Kernel mode passes the inputs as numpy arrays, in the OpDef's order."""
    return x1 + x2


def aclnn_add_golden(x1, x2, out, **_):
    """Aclnn mode passes torch tensors, one for each parameter of the C function, outputs too."""
    return x1 + x2
