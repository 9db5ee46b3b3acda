// Copying to the clipboard.

/** Copies text, in answer to a click. It rejects with a message that is fit to show. */
export async function copyText(text: string): Promise<void> {
  // A sandboxed frame and a page without HTTPS are denied navigator.clipboard, but may still use the older command.
  let filled = false;
  const fill = (event: ClipboardEvent): void => {
    filled = true;
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("copy", fill, true);
  const copied = document.execCommand("copy");
  removeEventListener("copy", fill, true);
  if (copied && filled) return;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    throw new Error("The browser would not copy it.");
  }
}
