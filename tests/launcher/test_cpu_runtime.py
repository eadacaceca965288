"""The CPU runtime refuses what a card's runtime refuses, and some of what a card would silently get wrong."""

from concurrent.futures import ThreadPoolExecutor
from ctypes import CDLL, byref, c_float, c_int, c_int64, c_size_t, c_uint64, c_void_p, create_string_buffer, string_at

import pytest

from ttk_mcp._native.launcher import AclError, Binary, Event

TO_DEVICE, TO_HOST = 1, 2


def allocate(acl, size):
    address = c_void_p()
    assert acl.aclrtMalloc(byref(address), c_size_t(size), 0) == 0
    return address


def copy(acl, to, source, size, kind, *stream):
    function = acl.aclrtMemcpyAsync if stream else acl.aclrtMemcpy
    return function(to, c_size_t(size), source, c_size_t(size), kind, *stream)


def new_stream(acl):
    stream = c_void_p()
    assert acl.aclrtCreateStream(byref(stream)) == 0
    return stream


def new_tensor(acl):
    acl.aclCreateTensor.restype = c_void_p
    dims = (c_int64 * 1)(4)
    return c_void_p(acl.aclCreateTensor(dims, c_uint64(1), 0, None, c_int64(0), 2, dims, c_uint64(1), None))


def test_size_zero_is_refused_with_a_message_that_clears_on_reading(acl):
    assert acl.aclrtMalloc(byref(c_void_p()), c_size_t(0), 0) == 100000
    assert [acl.aclGetRecentErrMsg(), acl.aclGetRecentErrMsg()] == [b"aclrtMalloc needs a size above 0", None]


def test_a_thread_must_set_its_own_device(acl):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(acl.aclrtMalloc, byref(c_void_p()), c_size_t(8), 0).result() == 107002


def test_new_memory_is_poisoned_and_can_be_freed_only_once(acl):
    address = allocate(acl, 40)
    assert string_at(address, 40) == b"\xff" * 40
    assert [acl.aclrtFree(address), acl.aclrtFree(address)] == [0, 107000]


def test_a_copy_must_match_its_direction_and_fit_its_allocation(acl):
    address, host = allocate(acl, 8), create_string_buffer(16)
    assert copy(acl, address, host, 8, TO_DEVICE) == 0
    assert copy(acl, address, host, 8, TO_HOST) == 107000
    assert copy(acl, address, host, 9, TO_DEVICE) == 107000
    acl.aclrtFree(address)


def test_queued_work_waits_for_the_synchronisation(acl):
    address, stream = allocate(acl, 4), new_stream(acl)
    assert copy(acl, address, b"done", 4, TO_DEVICE, stream) == 0
    assert string_at(address, 4) == b"\xff" * 4
    assert acl.aclrtDestroyStream(stream) == 107000
    assert acl.aclrtSynchronizeStream(stream) == 0
    assert string_at(address, 4) == b"done"
    assert [acl.aclrtFree(address), acl.aclrtDestroyStream(stream), acl.aclrtDestroyStream(stream)] == [0, 0, 107017]


def test_an_event_has_no_time_until_its_stream_is_synchronised(card):
    start, end = Event(card.stream), Event(card.stream)
    with pytest.raises(AclError, match="synchronise its stream first"):
        end.microseconds_since(start)
    card.stream.synchronize(0)
    assert end.microseconds_since(start) >= 0


def test_devices_keep_their_streams_and_count_their_leaks(acl):
    def on_another_device():
        assert [acl.aclrtSetDevice(64), acl.aclrtSetDevice(63)] == [107001, 0]
        assert acl.aclrtSynchronizeStream(stream) == 107003
        allocate(acl, 24)
        return acl.aclrtResetDevice(63), acl.aclGetRecentErrMsg()

    stream = new_stream(acl)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(on_another_device).result() == (107000, b"24 bytes of device memory were never freed")
    assert acl.aclrtDestroyStream(stream) == 0


def test_destroying_a_list_destroys_its_members_and_leaks_are_counted(acl):
    tensor = new_tensor(acl)
    acl.aclCreateTensorList.restype = c_void_p
    tensors = c_void_p(acl.aclCreateTensorList(byref(tensor), c_uint64(1)))
    assert (acl.aclnnFinalize(), acl.aclGetRecentErrMsg()) == (561000, b"2 aclnn objects were leaked")
    assert [acl.aclDestroyTensorList(tensors), acl.aclDestroyTensor(tensor), acl.aclnnFinalize()] == [0, 161002, 0]


def test_a_scalar_of_a_packed_dtype_is_refused(acl):
    acl.aclCreateScalar.restype = c_void_p
    assert acl.aclCreateScalar(byref(c_float()), 29) is None


def test_an_executor_serves_one_run_and_needs_its_workspace(acl, compile_library):
    source = """
    #include "ttk/operator_api.h"
    extern "C" void statuses(int* found) {
      ttkEngine engine{[](const void* const*, uint64_t* size) { *size = 8; return 0; }, [](void*) { return 0; }};
      ttkSetEngine(&engine);
      uint64_t size;
      aclOpExecutor* executor;
      ttkPlanOperator(nullptr, &size, &executor);
      found[0] = ttkRunOperator(&size, size, executor);
      found[1] = ttkRunOperator(&size, size, executor);
      ttkPlanOperator(nullptr, &size, &executor);
      found[2] = ttkRunOperator(nullptr, size, executor);
      ttkSetEngine(nullptr);
    }"""
    found = (c_int * 3)()
    CDLL(str(compile_library(source))).statuses(found)
    assert list(found) == [0, 161002, 161001]


def test_a_binary_for_a_card_is_refused_by_name(card):
    with pytest.raises(AclError, match="not a kernel built for the CPU"):
        Binary(card.runtime, b"\x7fELF" + bytes(100), 0x43554245)
