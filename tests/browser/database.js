// The page's databases, reached behind its back.

/** Runs in the page, with `use` as source text. Ends with the transaction, or with its request if that is `held`. */
const script = (tool, table, use, held) => `(async () => {
  const event = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve));
  const { name } = (await indexedDB.databases()).find(({ name }) => name.includes("${tool}"));
  const database = (await event(indexedDB.open(name), "success")).target.result;
  const transaction = database.transaction("${table}", "readwrite");
  const request = (${use})(transaction.objectStore("${table}"));
  database.close();
  await (${held} ? event(request, "success") : event(transaction, "complete"));
  return request.result;
})()`;

export const countRows = (page, tool, table) => page.evaluate(script(tool, table, (rows) => rows.count()));

export const clearRows = (page, tool, table) => page.evaluate(script(tool, table, (rows) => rows.clear()));

/** Makes a tool's database wait, as on a slow disk, while `meanwhile` runs and for a moment after. */
export async function whileDiskIsBusy(page, tool, meanwhile) {
  const hold = (rows) => {
    const again = () => globalThis.diskIsBusy && rows.get(0).addEventListener("success", again);
    globalThis.diskIsBusy = true;
    again();
    return rows.count();
  };
  await page.evaluate(script(tool, "head", hold, true));
  await meanwhile();
  await page.waitForTimeout(500);
  await page.evaluate("globalThis.diskIsBusy = false");
}
