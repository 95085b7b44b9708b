/** For `node --import`: makes the measured process report its own use of resources on a fourth descriptor. */
export const USAGE_REPORTER = `data:text/javascript,import { writeSync } from 'node:fs';
  process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));`;
