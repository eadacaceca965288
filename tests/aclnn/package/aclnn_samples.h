// A stand-in for an installed operator package. Its tensors are float32 unless a comment says otherwise.
#pragma once

#include "aclnn/aclnn_base.h"

extern "C" {

ACLNN_API aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                                               aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);

// Writes each value that it was given to the float64 tensor `out`, and -1 for each null pointer.
ACLNN_API aclnnStatus aclnnEchoGetWorkspaceSize(const aclTensor* biasOptional, int64_t a, const aclScalar* scalar,
                                                bool b, const aclIntArray* ints, double c, float d, char* text,
                                                int8_t e, int32_t f, const aclDataType dtype, int from, uint64_t g,
                                                const aclBoolArray* bools, const aclScalarList* scalars,
                                                const aclFloatArray* floats, const aclIntArray* sizesOptional,
                                                aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);

// Copies `self` to both outputs, but for the one numbered `spoilt`.
ACLNN_API aclnnStatus aclnnTwiceGetWorkspaceSize(const aclTensor* self, int64_t spoilt, const aclTensor* out,
                                                 const aclTensor* indicesOut, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);

// Copies each member, but for the one numbered `spoilt`.
ACLNN_API aclnnStatus aclnnCopyEachGetWorkspaceSize(const aclTensorList* x, int64_t spoilt, aclTensorList* out,
                                                    uint64_t* workspaceSize, aclOpExecutor** executor);

ACLNN_API aclnnStatus aclnnInplaceNegGetWorkspaceSize(aclTensor* selfRef, uint64_t* workspaceSize,
                                                      aclOpExecutor** executor);

// Copies `self` to `out`, and misbehaves as `vice` says.
ACLNN_API aclnnStatus aclnnCopyGetWorkspaceSize(const aclTensor* self, const char* vice, aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor);

ACLNN_API aclnnStatus aclnnNeverBuiltGetWorkspaceSize(aclTensor* out, uint64_t* workspaceSize,
                                                      aclOpExecutor** executor);
}
