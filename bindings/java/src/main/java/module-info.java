/** Dense linear algebra on NVIDIA GPUs and on the CPU. Start with {@link crout.Crout}. */
module crout {
    exports crout;
}
