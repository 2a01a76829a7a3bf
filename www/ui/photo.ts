import { type Preview, preview } from "likeness";
import { useEffect, useMemo } from "preact/hooks";
import { report } from "./notices.tsx";

/** A file that has been opened for showing. */
export interface Photo extends Preview {
  file: File;
}

/** Opens a file, or shows why it cannot be opened. */
export async function openPhoto(file: File, signal?: AbortSignal): Promise<Photo | undefined> {
  return preview(file, { signal }).then(
    (shown) => ({ ...shown, file }),
    (error) => report(error, file.name),
  );
}

/** An address for a blob that lasts while the component shows it. */
export function useBlobUrl(blob: Blob | undefined): string | undefined {
  const url = useMemo(() => blob && URL.createObjectURL(blob), [blob]);
  useEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  return url;
}
