frameworks:
  torch:
    accelerator:
      torch_lib: toy
      profiler: builtin
