"""Which builds scripts/demo and scripts/package ask of a mock CMake."""

from scratch import ScratchTest

CMAKE = """echo "$*" >>calls
if [ "$1" = -S ]; then
    mkdir -p "$4" && touch "$4/build.ninja" "$4/crout.pom" "$4/crout.jar" "$4/crout-javadoc.jar"
    echo CMAKE_PROJECT_VERSION:STATIC=1 >>"$4/CMakeCache.txt"
else
    cp /bin/true "$2/crout"
fi"""


class Building(ScratchTest):
    def setUp(self):
        super().setUp()
        self.copy("scripts/demo", "scripts/package", "scripts/lib/setup.sh", "scripts/lib/wheel.sh")
        self.copy("scripts/lib/toolchain.sh")
        self.write("scripts/packages/build.txt", "")
        self.write("scripts/packages/files.txt", "")
        self.program("bin/cmake", CMAKE)

    def test_the_demo_without_a_usable_gpu_leaves_later_builds_alone(self):
        for answer in ("echo 'NVIDIA-SMI has failed'; exit 9", "echo 6.1"):
            with self.subTest(answer):
                self.program("bin/nvidia-smi", answer)
                self.assertIn("building for the CPU alone", self.call("scripts/demo"))
                self.assertRegex(self.read("calls"), "-B build/cpu-only .*-DCROUT_CUDA=OFF")
                self.assertIn("--build build/cpu-only --target crout_cli", self.read("calls"))
                self.assertTrue((self.root / "build/crout").exists())
                self.assertFalse((self.root / "build/CMakeCache.txt").exists())

    def test_the_demo_with_a_gpu_uses_the_main_build(self):
        self.program("bin/nvidia-smi", "echo 6.1; echo 12.0")
        self.assertNotIn("CPU alone", self.call("scripts/demo"))
        self.assertIn("--build build --target crout_cli", self.read("calls"))
        self.assertNotIn("CROUT_CUDA", self.read("calls"))

    def test_packages_are_for_every_gpu_and_an_old_glibc(self):
        self.program("bin/micromamba", 'echo "$*" >>calls; mkdir -p "$5/include"')
        specs = self.write("build/toolchain/lib/gcc/x86_64/12/specs", "%{!static:-rpath /lib}")
        self.program("bin/objdump", "echo GLIBC_2.2.5; echo GLIBC_2.28")
        self.call("scripts/package", "jar")
        self.assertIn("sysroot_linux-64=2.28", self.read("calls"))
        self.assertEqual(specs.read_text(), "%{!static:-rpath-link /lib}")
        self.assertRegex(self.read("calls"), "-B build/packages .*conda-linux-gnu-g.*-DCROUT_CUDA_CODE=all")
        self.assertIn("--build build/packages --target crout_jar", self.read("calls"))

        self.program("bin/objdump", "echo GLIBC_2.4; echo GLIBC_2.34")
        self.assertIn("needs glibc 2.34", self.call("scripts/package", "jar", status=1))

    def test_packages_can_take_the_build_as_it_is(self):
        self.write("build/CMakeCache.txt", "CROUT_GPU_COVERAGE:INTERNAL=some\n")
        self.assertIn("not for every GPU", self.call("scripts/package", "--as-built", "jar"))
        self.assertIn("--build build --target crout_jar", self.read("calls"))
