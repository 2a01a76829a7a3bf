import * as wasm from "../wasm/likeness.js";

/** Rows of numbers, one after another. */
export interface Table {
  values: Float64Array;
  lengths: Uint32Array;
}

interface Side {
  points: Table;
  mass: Float64Array;
}

export function transport(from: Side, to: Side, metric: string | undefined, matrix: Table | undefined) {
  const start = performance.now();
  const rows = ({ values, lengths }: Table) => new wasm.Table(values, lengths);
  const solution = wasm.transport(
    rows(from.points),
    from.mass,
    rows(to.points),
    to.mass,
    metric,
    matrix && rows(matrix),
  );
  const { cost, plan, source, target, field } = solution;
  solution.free();
  return { cost, plan, source, target, field, seconds: (performance.now() - start) / 1000 };
}
