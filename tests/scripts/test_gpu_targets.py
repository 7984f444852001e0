from scratch import ROOT, ScratchTest

HOPPER, PTX = "arch=compute_90a,code=sm_90a", "arch=compute_75,code=compute_75"
AMPERE, TURING = "arch=compute_86,code=sm_86", "arch=compute_75,code=sm_75"
LATER_PTX, A100 = "arch=compute_90,code=compute_90", "arch=compute_80,code=sm_80"
BLACKWELL = ["arch=compute_90,code=sm_100", "arch=compute_90,code=sm_120"]
ALL = [LATER_PTX, TURING, A100, HOPPER]


class GpuTargets(ScratchTest):
    def targets(self, cards, choice="native", version="12.4", status=0, later=""):
        self.program("bin/nvidia-smi", f"printf '%s\\n' {cards}; exit {status}")
        self.program("bin/nvcc", f"printf 'sm_%s\\n' 70 75 80 86 90 {later}")
        script = self.write(
            "choose.cmake",
            f"""cmake_minimum_required(VERSION 3.22)
            include({ROOT}/cmake/GpuTargets.cmake)
            crout_gpu_targets(found "{choice}" nvcc {version})
            message("${{found}}")""",
        )
        return self.call("cmake", "-P", script).strip().split(";")

    def test_the_cards_present_get_their_own_code(self):
        for cards, wanted in {
            "9.0": [HOPPER],
            "7.5": [TURING],
            "8.6 8.6": [AMPERE],
            "9.0 8.6": [AMPERE, HOPPER],
            "7.0 8.6": [AMPERE],
            "12.0": [LATER_PTX],
            "12.0 10.0 9.0": [HOPPER, LATER_PTX],
        }.items():
            with self.subTest(cards):
                self.assertEqual(self.targets(cards), wanted)

    def test_without_a_known_usable_card_the_build_is_for_all(self):
        for cards, status in (("", 0), ("6.1", 0), ("8.6 '[N/A]'", 0), ("'Driver/library version mismatch 580.1'", 18)):
            with self.subTest(cards):
                self.assertEqual(self.targets(cards, status=status), ALL)

    def test_a_choice_overrides_the_cards(self):
        self.assertEqual(self.targets("8.6", "all"), ALL)
        self.assertEqual(self.targets("8.6", "all", "13.0", later="100 120"), ALL + BLACKWELL)
        self.assertEqual(self.targets("8.6", "least"), [PTX, HOPPER])
        self.assertEqual(self.targets("9.0", f"{TURING};{AMPERE}"), [TURING, AMPERE])

    def test_an_old_nvcc_leaves_out_hoppers_own_instructions(self):
        self.assertEqual(self.targets("9.0", version="12.0.140"), ["arch=compute_90,code=sm_90"])

    def test_the_library_learns_its_code_in_the_drivers_order(self):
        script = self.write(
            "describe.cmake",
            f"""cmake_minimum_required(VERSION 3.22)
            include({ROOT}/cmake/GpuTargets.cmake)
            crout_describe_targets(found "{";".join(ALL + BLACKWELL)}" 13.0)
            message("${{found}}")""",
        )
        machine_code = ["120,ARCH_SM90", "100,ARCH_SM90", "90,ARCH_SM90A", "80,ARCH_SM80", "75,ARCH_SM75"]
        wanted = [f"{{MACHINE_CODE,{code}}}" for code in machine_code] + ["{PTX_CODE,90,ARCH_SM90}"]
        self.assertEqual(self.call("cmake", "-P", script).strip(), ",".join(wanted))
