// Vitest loads a custom runner from a file. This one is made in vitest.cjs, out of reach of Vite.
export default await globalThis[Symbol.for('harness.vitest')]();
