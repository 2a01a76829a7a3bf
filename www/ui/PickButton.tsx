import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { type FilesHandler, tidy } from "./files.ts";

interface Props {
  onFiles: FilesHandler;
  children: ComponentChildren;
  multiple?: boolean;
  folder?: boolean;
  primary?: boolean;
}

/** It offers any file, since browsers do not know every image's type. */
export function PickButton({ onFiles, children, multiple, folder, primary }: Props) {
  const input = useRef<HTMLInputElement>(null);
  function picked({ currentTarget }: { currentTarget: HTMLInputElement }) {
    const files = tidy([...(currentTarget.files ?? [])]);
    // Or the same file could not be picked twice running.
    currentTarget.value = "";
    onFiles(files);
  }
  return (
    <>
      <button type="button" class={primary ? "primary" : undefined} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple={multiple}
        onChange={picked}
        {...{ webkitdirectory: folder }}
      />
    </>
  );
}
