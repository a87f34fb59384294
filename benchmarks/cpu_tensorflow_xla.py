"""TensorFlow on the CPU, with XLA compiling all that it can."""

import os

os.environ["TF_XLA_FLAGS"] = "--tf_xla_auto_jit=2 --tf_xla_cpu_global_jit"

from benchmarks.cpu_tensorflow import convert, load

__all__ = ["convert", "load"]
