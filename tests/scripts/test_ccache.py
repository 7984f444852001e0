import shutil
import unittest

from scratch import ROOT, ScratchTest

# The default mode of ccache does not see the code that is for the host alone.
SOURCE = """#if !defined(__CUDA_ARCH__)
const char *on_host() { return "HOST"; }
#endif
"""


@unittest.skipUnless(shutil.which("ccache") and shutil.which("nvcc"), "needs ccache and nvcc")
class Ccache(ScratchTest):
    def build(self, source):
        self.write("kernel.cu", source)
        # ccache doesn't trust a file that was written a moment ago.
        self.call("touch", "-d", "1 hour ago", "kernel.cu")
        return self.call("env", f"CCACHE_DIR={self.root}/cache", "cmake", "--build", "build", "--clean-first")

    def test_kernels_are_cached_and_never_stale(self):
        self.write(
            "CMakeLists.txt",
            f"""cmake_minimum_required(VERSION 3.22)
            set(CMAKE_CUDA_ARCHITECTURES 80-virtual 75-virtual)
            project(scratch CUDA)
            include({ROOT}/cmake/Ccache.cmake)
            add_library(kernel STATIC kernel.cu)""",
        )
        self.write("kernel.cu", "")
        self.call("cmake", "-B", "build")
        self.build(SOURCE)
        self.build(SOURCE)
        self.assertIn("direct_cache_hit\t1\n", self.call("ccache", "-d", "cache", "--print-stats"))
        self.build(SOURCE.replace("HOST", "CHANGED"))
        self.assertIn(b"CHANGED", (self.root / "build/libkernel.a").read_bytes())
