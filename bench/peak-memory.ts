import { readFileSync, writeFileSync } from 'node:fs';

const megabytes = (field: string) =>
  Number(readFileSync('/proc/self/status', 'utf8').match(`${field}:\\s*(\\d+)`)![1]) / 1024;

/** How far the process's resident memory rises during `work`, in MiB, by Linux's own high-water mark. */
export async function extraPeak<T>(work: () => Promise<T>) {
  globalThis.gc!();
  await new Promise((resolve) => setTimeout(resolve, 300));
  writeFileSync('/proc/self/clear_refs', '5');
  const before = megabytes('VmRSS');
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start, extra: megabytes('VmHWM') - before, result };
}
