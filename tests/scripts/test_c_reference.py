from scratch import ROOT, ScratchTest

HEADER = """/* The library. */
#ifndef CROUT_H
#define CROUT_H
#ifdef __cplusplus
extern "C" {
#endif

/* ---- Sums ----
 * Text for the section. */

/* A pair. */
typedef struct crout_pair {
    int a; /* the first; not } the last */
} crout_pair;

/* Computes a * b,
 * in two lines. */
CROUT_API int crout_times(int a,
                          int b);
/* A callback. */
typedef int (*crout_callback)(void *data);
#define CROUT_PRIVATE_(x) x
#endif
"""


class Reference(ScratchTest):
    def generate(self, header, *options, status=0):
        self.write("include/crout.h", header)
        (self.root / "docs").mkdir(exist_ok=True)
        return self.call(ROOT / "scripts/c-reference", self.root, *options, status=status)

    def test_the_page_has_each_declaration_and_comment(self):
        self.generate(HEADER)
        page = self.read("docs/c-reference.md")
        self.assertIn("## Sums\n\nText for the section.\n\n### `crout_pair`", page)
        self.assertIn("int crout_times(int a,\n                int b);\n```\n\nComputes a \\* b,\nin two lines.", page)
        self.assertIn("### `crout_callback`", page)
        self.assertNotIn("CROUT_", page)

    def test_a_stale_page_fails_the_check(self):
        self.generate(HEADER)
        self.generate(HEADER, "--check")
        self.assertIn("out of date", self.generate(HEADER.replace("A pair", "Two"), "--check", status=1))

    def test_a_comment_must_be_directly_above(self):
        for above in ("", "/* Far. */\n\n", "/* ---- Section ---- */\n", "/* Of another. */\nint crout_other(void);\n"):
            with self.subTest(above):
                header = f"{HEADER}{above}CROUT_API void crout_bare(void); /* beside it */\n"
                self.assertEqual(
                    self.generate(header, status=1), "crout_bare has no comment directly above it in crout.h\n"
                )
