"""The counts of .ci/run, and the choice of steps in scripts/gpu-check."""

from scratch import ROOT, ScratchTest


def junit(name, *cases):
    """Returns a command that writes a JUnit file of (name, contents) cases."""
    body = "".join(f'<testcase name="{case}">{contents}</testcase>' for case, contents in cases)
    return f"""echo '<testsuite>{body}</testsuite>' >"$CI_RESULTS/{name}.xml"\n"""


class Counts(ScratchTest):
    def last_line(self, *steps, status=0):
        self.copy(".ci/run", ".ci/count-tests")
        self.write("scripts/lib/setup.sh", "build=build\ninstall_packages() { :; }\npython3() { :; }\n")
        self.program("build-ci/venv/bin/pip", ":")
        for number, step in enumerate(steps):
            self.program(f".ci/steps/{number}", step)
        return self.call(".ci/run", status=status).splitlines()[-1]

    def test_a_step_without_results_is_one_test(self):
        self.assertEqual(self.last_line("true", "true", "false", status=1), "2 passed, 1 failed, 0 skipped")

    def test_a_skip_is_no_pass(self):
        self.assertEqual(self.last_line(junit("a", ("x", "<skipped/>"))), "0 passed, 0 failed, 1 skipped")

    def test_a_program_is_not_counted_beside_its_own_tests(self):
        step = junit("ctest", ("suite.cpu", ""), ("suite.cuda", "<skipped/>"), ("cli", ""))
        step += junit("suite", ("a", ""), ("b", ""), ("c", "<skipped/>"), ("d", "<skipped/>"))
        self.assertEqual(self.last_line(step), "3 passed, 0 failed, 2 skipped")

    def test_failures_count_whatever_the_step_returns(self):
        steps = junit("a", ("x", "<failure/><error/>")), junit("ctest", ("java", "<failure/>"))
        unreadable = """echo '<testsuite>' >"$CI_RESULTS/a.xml" """
        self.assertEqual(self.last_line(*steps, unreadable, status=1), "0 passed, 3 failed, 0 skipped")


class GpuCheck(ScratchTest):
    def check(self, *options, status=0, summary="1 passed", has_package=False):
        self.program("bin/python3", f'echo "python $1 $2"; exit {int(not has_package)}')
        self.program("bin/ctest", 'echo "ctest $*"')
        self.program("build/crout-tests", f'echo "suite $*"; echo {summary}')
        self.program("bin/compute-sanitizer", 'echo "tool $2"; shift 8; "$@"')
        return self.call(ROOT / "scripts/gpu-check", *options, "build", status=status)

    def steps(self, *options):
        return [line.split()[1] for line in self.check(*options).splitlines() if " took " in line]

    def test_the_default_steps(self):
        self.write("build/CMakeCache.txt", "CROUT_GPU_TARGETS:INTERNAL=a,code=sm_90a;arch=compute_75,code=compute_75\n")
        self.assertEqual(self.steps(), ["tests", "ptx", "bindings", "memcheck", "racecheck"])
        self.assertEqual(self.steps("--huge"), ["tests", "ptx", "bindings", "huge", "memcheck", "racecheck"])

    def test_a_build_without_ptx_says_what_was_left_out(self):
        self.write("build/CMakeCache.txt", "CROUT_GPU_TARGETS:INTERNAL=a,code=sm_86;arch=compute_90a,code=sm_90a\n")
        self.assertEqual(self.steps(), ["tests", "bindings", "memcheck", "racecheck"])
        self.assertIn("but for the ptx step", self.check())

    def test_chosen_steps_and_configurations(self):
        self.assertEqual(self.steps("--steps", "racecheck,ptx"), ["racecheck", "ptx"])
        self.assertIn("tool memcheck\nsuite --on cuda --small", self.check("--steps", "memcheck", "--on", "cuda"))

    def test_an_installed_package_is_tested_as_it_is(self):
        self.assertIn("--no-tests=error --tests-regex ^(python|java|", self.check("--steps", "bindings"))
        printed = self.check("--steps", "bindings", has_package=True)
        self.assertIn("python -m pytest", printed)
        self.assertIn("--tests-regex ^(java|", printed)

    def test_an_unknown_step_runs_nothing(self):
        self.assertNotIn("== tests", self.check("--steps", "tests,typo", status=2))

    def test_a_step_that_ran_no_test_fails(self):
        self.assertIn("Failed: tests", self.check("--steps", "tests", status=1, summary="0 passed"))
