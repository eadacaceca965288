#pragma once

__aicore__ inline float Scaled(float value, float factor) { return value * factor; }
