import { demand, demandKeys, LikenessError } from "./error.ts";
import { run } from "./pool.ts";
import { rowsOf } from "./rows.ts";
import type { Table } from "./tasks/transport.ts";
import type { Cancellable } from "./types.ts";

const MAX_NUMBERS = 100_000_000;

/** Mass sent from one bin to another, as a share of the whole. */
export type Move = [from: number, to: number, mass: number];

export type Metric = "euclidean" | "sqeuclidean";

export interface Distribution {
  /** Where each bin is: its coordinates, or one number on a line. Not needed with a cost matrix. */
  points?: ArrayLike<ArrayLike<number> | number>;
  /** How much each bin holds, in any unit: it is scaled to sum to 1. */
  mass: ArrayLike<number>;
}

export interface TransportProblem {
  source: Distribution;
  target: Distribution;
  /** The cost of a move between points. The default is `sqeuclidean`. */
  metric?: Metric;
  /** Instead of points: a row for each source bin. `Infinity` or `null` forbids a move. */
  cost?: ArrayLike<ArrayLike<number | null>>;
}

export interface TransportSolution {
  cost: number;
  /** Sorted by source and then target. */
  plan: Move[];
  /** `source[i] + target[j]` is at most the cost from i to j, and equals it wherever the plan moves mass. */
  potentials: { source: number[]; target: number[] };
  /** For points, the DField: each source bin's displacement, weighted by its mass. */
  field?: number[][];
  /** The time that the solver took in its worker. */
  seconds: number;
}

/** Finds the cheapest way to move the source's mass onto the target's, exactly. */
export async function transport(
  problem: TransportProblem,
  options?: Cancellable,
): Promise<TransportSolution> {
  demandKeys(problem, "the problem", ["source", "target", "metric", "cost"]);
  demandKeys(options, "the options", ["signal"]);
  const { source, target, metric, cost } = problem ?? {};
  demand(metric == null || typeof metric === "string", 'metric is "euclidean" or "sqeuclidean"');
  const matrix = cost == null ? undefined : table(cost, "cost", Number.POSITIVE_INFINITY);
  const flat = await run("transport", [side(source, "source"), side(target, "target"), metric, matrix], {
    signal: options?.signal,
  });
  return {
    cost: flat.cost,
    plan: rowsOf(flat.plan, 3) as Move[],
    potentials: { source: Array.from(flat.source), target: Array.from(flat.target) },
    ...(flat.field && { field: rowsOf(flat.field, flat.field.length / flat.source.length) }),
    seconds: flat.seconds,
  };
}

const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

function side(distribution: Distribution | undefined, name: string) {
  const mass = distribution?.mass;
  demand(isList(mass), `${name}.mass must be a list of numbers`);
  demandKeys(distribution, name, ["points", "mass"]);
  return { points: table(distribution?.points ?? [], `${name}.points`), mass: table([mass], name).values };
}

/** Whatever is not a number becomes NaN, which the solver refuses by its place. */
function table(rows: unknown, name: string, ifNull = Number.NaN): Table {
  demand(isList(rows), `${name} must be a list`);
  const lists = Array.from(rows, (row) => (isList(row) ? row : [row]));
  const lengths = new Uint32Array(lists.map((row) => row.length));
  const total = lengths.reduce((sum, length) => sum + length, 0);
  if (total > MAX_NUMBERS)
    throw new LikenessError("too_large", `${name} is past the limit of 100 million numbers`);
  const values = new Float64Array(total);
  let end = 0;
  for (const row of lists) {
    for (let index = 0; index < row.length; index++) {
      const value = row[index];
      values[end++] = typeof value === "number" ? value : value === null ? ifNull : Number.NaN;
    }
  }
  return { values, lengths };
}
