/** Asking for CPU time is a system call, while the time of day is nearly free. */
const RESOLUTION_MS = 2;

let readAt = -Infinity;
let reading = 0;

/** The CPU time of this process in milliseconds. It stands still while the process is throttled or waits for a core. */
export function cpuClock(): number {
  const now = performance.now();
  if (now - readAt >= RESOLUTION_MS) {
    const { user, system } = process.cpuUsage();
    readAt = now;
    reading = (user + system) / 1000;
  }
  return reading;
}
