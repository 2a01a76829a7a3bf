/** A flat typed array as plain rows of `width` numbers. */
export function rowsOf(values: Float64Array, width: number): number[][] {
  const rows: number[][] = [];
  for (let start = 0; start < values.length; start += width) {
    const row = new Array<number>(width);
    for (let column = 0; column < width; column++) row[column] = values[start + column] as number;
    rows.push(row);
  }
  return rows;
}
