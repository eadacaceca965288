__golden__ = {"kernel": {"negate": "negate"}, "aclnn": {"aclnnNegate": "negate"}}


def negate(x, out=None, **_):
    return -x
