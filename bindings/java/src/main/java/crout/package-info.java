/**
 * Dense linear algebra on NVIDIA GPUs and on the CPU.
 *
 * <p>{@link crout.Crout} works on Java arrays. {@link crout.Engine} has every operation and setting, and works on
 * {@link crout.Matrix}. Any method may be called from any thread.
 *
 * <p>Throughout, null throws {@link NullPointerException}; shapes or types that don't fit, {@link
 * IllegalArgumentException}; use after {@code close}, {@link IllegalStateException}; and a bad matrix or a failing
 * device, a {@link crout.CroutException}.
 */
package crout;
