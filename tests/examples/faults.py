"""Mistakes that kernel authors make, each as a small edit of one of the operators in cases/operators/."""

import csv
import shutil
from dataclasses import dataclass

from project import REPOSITORY

CASES = REPOSITORY / "cases"


@dataclass(frozen=True)
class SeededFault:
    name: str
    finding: str
    """What the diagnosis should put first."""
    case: str
    """A row of cases/kernel/<operator>.csv that exposes it."""
    file: str
    """Under cases/operators/."""
    edits: dict[str, str]
    """Each key occurs once in the file, and is replaced by its value."""

    @property
    def operator(self):
        return self.file.partition("/")[0]

    def plant(self, folder):
        """Makes the faulty operator in a new folder. Returns its case file, whose one row is named after the fault."""
        shutil.copytree(CASES / "operators" / self.operator, folder / self.operator)
        source = folder / self.file
        text = source.read_text(encoding="utf-8")
        for old, new in self.edits.items():
            assert text.count(old) == 1, f"{self.name}: {old!r} occurs {text.count(old)} times in {self.file}"
            text = text.replace(old, new)
        source.write_text(text, encoding="utf-8")

        with (CASES / "kernel" / f"{self.operator}.csv").open(newline="", encoding="utf-8") as file:
            (row,) = (row for row in csv.DictReader(file) if row["testcase_name"] == self.case)
        case_file = folder / self.operator / "tests" / "cases.csv"
        with case_file.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([row, (row | {"testcase_name": self.name}).values()])
        return case_file


ADD = "add/op_kernel/add.cpp"
CAST = "cast/op_kernel/cast.cpp"
CAST_TILING = "cast/op_host/cast_tiling.cpp"
CAT = "cat/op_kernel/cat.cpp"
ATOMIC = "scatter_max/op_kernel/scatter_max_atomic.h"
OWNED_ROWS = "scatter_max/op_kernel/scatter_max_owned_rows.h"
TRACE = "trace/op_kernel/trace.cpp"
TRACE_TILING = "trace/op_host/trace_tiling.cpp"

# fmt: off
FAULTS = (
    SeededFault("last_core_takes_a_full_share", "gm_out_of_bounds", "cast_float32_to_float16", CAST,
                {"Least(first + tiling_.lengthPerCore, tiling_.length)": "first + tiling_.lengthPerCore"}),
    SeededFault("index_is_not_checked", "gm_out_of_bounds", "scatter_max_outside", ATOMIC,
                {"if (row < 0 || row >= tiling_.varRows) continue;": ""}),
    SeededFault("matrix_is_taken_to_be_square", "gm_out_of_bounds", "trace_tall", TRACE_TILING,
                {"std::min(x[0], x[1])": "x[0]"}),
    SeededFault("read_starts_one_element_late", "gm_out_of_bounds", "cast_float32_to_float16", CAST,
                {"x_[start]": "x_[start + 1]"}),

    SeededFault("tiling_forgets_double_buffering", "ub_overflow", "cast_large", CAST_TILING,
                {"kQueueBuffers = 2;": "kQueueBuffers = 1;"}),
    SeededFault("third_buffer_is_not_budgeted", "ub_overflow", "cat_large", CAT,
                {"kBuffers = 2;": "kBuffers = 3;"}),

    SeededFault("buffer_is_sized_in_elements", "ub_out_of_bounds", "add_same_shape", ADD,
                {"(yQueue_, kBuffers, tiling.tileLength * sizeof(T))": "(yQueue_, kBuffers, tiling.tileLength)"}),
    SeededFault("row_padding_is_not_counted", "ub_out_of_bounds", "cat_last_axis", CAT,
                {"(rowBytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes": "rowBytes"}),
    SeededFault("sums_are_sized_for_the_input_dtype", "ub_out_of_bounds", "trace_float16", TRACE,
                {"kTraceThreads * sizeof(Sum)": "kTraceThreads * sizeof(X)"}),

    SeededFault("scratch_is_split_at_the_count", "misaligned", "scatter_max_uint8", OWNED_ROWS,
                {"wideVar[tiling_.tileLength]": "wideVar[count]"}),

    SeededFault("copy_in_drops_the_last_block", "uninitialised_read", "add_row_vector", ADD,
                {"DataCopyPad(local, input[rowStart + column], Extent(count), "
                 "DataCopyPadExtParams<T>{false, 0, 0, T()})": "DataCopy(local, input[rowStart + column], count)"}),
    SeededFault("scratch_is_read_before_it_is_filled", "uninitialised_read", "add_bfloat16", ADD,
                {"Cast(wide2, x2, RoundMode::CAST_NONE, count);": ""}),
    SeededFault("idle_threads_leave_no_sum", "uninitialised_read", "trace_square", TRACE,
                {"sums[thread] = sum;": "if (thread < count) sums[thread] = sum;"}),

    SeededFault("tensor_is_never_freed", "queue_misuse", "cast_large", CAST,
                {"xQueue_.FreeTensor(x);": ""}),
    SeededFault("tensor_is_never_enqueued", "queue_misuse", "cast_float32_to_float16", CAST,
                {"yQueue_.EnQue(y);": ""}),
    SeededFault("tensor_is_freed_to_the_wrong_queue", "queue_misuse", "add_same_shape", ADD,
                {"x2Queue_.FreeTensor(x2);": "x1Queue_.FreeTensor(x2);"}),

    SeededFault("row_is_reread_before_it_is_written", "missing_sync", "scatter_max_repeats_locking", OWNED_ROWS,
                {"      AwaitCopyOut();\n": ""}),
    SeededFault("result_is_enqueued_before_the_sum", "missing_sync", "add_same_shape", ADD,
                {"    yQueue_.EnQue(y);\n": "",
                 "y = yQueue_.template AllocTensor<T>();": "y = yQueue_.template AllocTensor<T>(); yQueue_.EnQue(y);"}),
    SeededFault("input_queue_feeds_the_copy_out", "missing_sync", "cat_first_axis", CAT,
                {"TQueBind<TPosition::VECIN, TPosition::VECOUT, kBuffers>": "TQue<TPosition::VECIN, kBuffers>"}),
    SeededFault("threads_do_not_wait_for_each_other", "missing_sync", "trace_square", TRACE,
                {"asc_syncthreads();": ""}),

    SeededFault("copies_are_not_atomic", "core_race", "scatter_max_repeats", ATOMIC,
                {"SetAtomicMax<T>();": ""}),
    SeededFault("cores_do_not_wait_for_each_other", "core_race", "trace_wide", TRACE,
                {"  SyncAll();\n": ""}),
    SeededFault("inputs_land_on_each_other", "core_race", "cat_first_axis", CAT,
                {"yColumn += rowBytes;": ""}),

    SeededFault("cores_leave_before_the_barrier", "deadlock", "trace_wide", TRACE,
                {"SyncAll();\n  if (GetBlockIdx() != 0) return;": "if (GetBlockIdx() != 0) return;\n  SyncAll();"}),
    SeededFault("flag_is_set_for_the_opposite_direction", "deadlock", "scatter_max_repeats_locking", OWNED_ROWS,
                {"SetFlag<HardEvent::MTE3_MTE2>": "SetFlag<HardEvent::MTE2_MTE3>"}),

    SeededFault("cast_skips_the_step_between", "unsupported_cast", "cast_int8_to_float32", CAST,
                {"kTwoSteps = !IsSameType<Via, void>::value": "kTwoSteps = false"}),

    # From here on the kernel breaks no rule of the hardware: only its values are wrong.
    SeededFault("copy_out_drops_the_last_block", "tail_block", "add_row_vector", ADD,
                {"DataCopyPad(y_[start], y, Extent(count));": "DataCopy(y_[start], y, count);"}),
    SeededFault("short_tile_is_dropped", "tail_block", "cast_float32_to_float16", CAST,
                {"start < end;": "start + tiling_.tileLength <= end;"}),
    SeededFault("first_core_is_skipped", "unwritten_output", "add_same_shape", ADD,
                {"first = GetBlockIdx() *": "first = (GetBlockIdx() + 1) *"}),
    SeededFault("core_offset_is_in_tiles", "unwritten_output", "cast_large", CAST,
                {"GetBlockIdx() * tiling_.lengthPerCore": "GetBlockIdx() * tiling_.tileLength"}),
    SeededFault("every_core_reads_the_first_stretch", "shifted", "cast_float32_to_float16", CAST,
                {"CopyIn(start, count);": "CopyIn(start - first, count);"}),
    SeededFault("row_is_updated_only_once", "duplicate_index", "scatter_max_repeats_locking", OWNED_ROWS,
                {"for (int64_t update = 0;": "bool done[64] = {}; for (int64_t update = 0;",
                 "continue;": "continue; if (done[row - first]) continue; done[row - first] = true;"}),
    SeededFault("floats_are_added_as_float16", "low_precision", "add_same_shape", ADD,
                {"IsSameType<T, bfloat16_t>::value": "true",
                 "LocalTensor<float> wide1": "LocalTensor<half> wide1",
                 "LocalTensor<float> wide2": "LocalTensor<half> wide2",
                 "Get<float>()": "Get<half>()",
                 "CAST_RINT": "CAST_NONE"}),
    SeededFault("cast_truncates", "low_precision", "cast_float32_to_float16", CAST,
                {"RoundMode::CAST_TRUNC : RoundMode::CAST_RINT": "RoundMode::CAST_TRUNC : RoundMode::CAST_TRUNC"}),
    SeededFault("integers_are_summed_as_int32", "overflow", "trace_int32", TRACE,
                {"<DTYPE_X, int64_t, int64_t>": "<DTYPE_X, int32_t, int64_t>"}),
    SeededFault("sum_is_stored_in_an_input", "input_modified", "add_same_shape", ADD,
                {"DataCopyPad(y_[start], y,": "DataCopyPad(x1_[start], y,"}),
)
# fmt: on
