from operators.samples import LIBRARY, copy_of, edit

FIELDS = """
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
TILING_DATA_FIELD_DEF_STRUCT(LayerNormTiling, layer);
TILING_DATA_FIELD_DEF_STRUCT(RmsNormTiling, rms);
"""
ON_THE_HOST = """
  const ge::Shape stored({2, 3, 32});
  AscendC::SoftMaxTilingFunc(stored, 4, AscendC::GetSoftMaxMinTmpSize(stored, 4, false), tiling.softmax);
  AscendC::GetLayerNormNDTilingInfo(ge::Shape({4, 5, 16, 12}), 1024, 4, false, tiling.layer);
  AscendC::GetRmsNormTilingInfo(stored, ge::Shape({2, 3, 30}), 1024, 4, tiling.rms);
"""
IN_THE_KERNEL = """
  assert(data.softmax.srcM == 6 && data.softmax.srcK == 32);
  assert(data.layer.bLength * data.layer.sLength == 20 && data.layer.hLength == 16 && data.layer.originalHLength == 12);
  assert(data.rms.bLength * data.rms.sLength == 6 && data.rms.hLength == 32 && data.rms.originalHLength == 30);
"""


def test_the_shapes_that_a_tiling_gives_the_high_level_calls_reach_the_kernel(project):
    library = copy_of(LIBRARY, project.root)
    tiling, kernel = library / "math/ldexp/op_host/ldexp_tiling.cpp", library / "math/ldexp/op_kernel/ldexp.cpp"
    edit(tiling, '#include "log/log.h"', '#include "log/log.h"\n#include "tiling/tiling_api.h"')
    edit(tiling, "(uint8_t, hasBias);", "(uint8_t, hasBias);" + FIELDS)
    edit(tiling, "  LdexpTiling tiling;", "  LdexpTiling tiling;" + ON_THE_HOST)
    edit(kernel, "GET_TILING_DATA(data, tiling);", "GET_TILING_DATA(data, tiling);" + IN_THE_KERNEL)
    shapes = {"input_shapes": ((5,), (1,)), "output_shapes": ((5,),)}
    dtypes = {"input_dtypes": ("float32", "int32"), "output_dtypes": ("float32",)}
    project.write_cases({"testcase_name": "a", "op_name": "ldexp", "attributes": {"exponent": [3]}, **shapes, **dtypes})
    done = project.ttk("kernel", "-i", "cases.csv", "--op-dir", library, "--json")
    assert done.statuses == {"a": "pass"}, done.stdout
