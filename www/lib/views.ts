// Posting a typed array to a worker copies its whole buffer, however little of it the array shows.

const isRecord = (value: unknown): value is object =>
  Array.isArray(value) || (value instanceof Object && Object.getPrototypeOf(value) === Object.prototype);

/** `value`, with each view of part of a buffer replaced by a copy of that part. What was shared stays shared. */
export function withoutViews<Value>(value: Value, seen = new Map<object, unknown>()): Value {
  if (!isRecord(value) && !ArrayBuffer.isView(value)) return value;
  if (seen.has(value)) return seen.get(value) as Value;
  seen.set(value, value);
  let result: object = value;
  if (!ArrayBuffer.isView(value)) {
    for (const [key, item] of Object.entries(value)) {
      const kept = typeof item === "object" ? withoutViews(item, seen) : item;
      if (Object.is(kept, item)) continue;
      if (result === value) result = Object.assign(Array.isArray(value) ? [] : {}, value);
      Reflect.set(result, key, kept);
    }
  } else if (value.byteLength < value.buffer.byteLength && !(value instanceof DataView)) {
    // A Node Buffer's own `slice` gives another view.
    result = Reflect.apply(Uint8Array.prototype.slice, value, []);
  }
  seen.set(value, result);
  return result as Value;
}
