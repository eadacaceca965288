"""Kernel, aclnn and e2e: how a case and its inputs become outputs on a device."""
