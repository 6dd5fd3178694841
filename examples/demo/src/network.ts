// Downloads that Cancel can stop, and whose failure a visitor can act on.

export function download(url: string, what: string, signal: AbortSignal): Promise<Blob> {
  const fetchBlob = async () => {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return response.blob();
  };
  return arrivalOf(fetchBlob(), what, signal);
}

/** Stops waiting when the signal fires, since an `import()` cannot be aborted. */
export function arrivalOf<Value>(loading: Promise<Value>, what: string, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    loading.then(resolve, (cause) =>
      reject(new Error(`${what} did not load. Check the connection, and reload the page.`, { cause })),
    );
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
  });
}
