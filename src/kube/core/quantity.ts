/** An amount in thousandths of its unit. The API server rounds every resource to that, so nothing is lost. */
export type Milli = bigint;

export const ONE: Milli = 1000n;

const GRAMMAR = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE])i|[eE]([+-]?\d+)|([numkMGTPE]))?$/;
const BINARY_PREFIXES = 'KMGTPE';
const DECIMAL_PREFIXES = 'kMGTPE';
const SMALL_EXPONENTS: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3 };
const BINARY_CAP: Milli = (2n ** 63n - 1n) * ONE;

// Amounts are exact below 10^100 and saturate there, so that `1e999999999` costs no time.
const MAX_MAGNITUDE = 103;
const SATURATED: Milli = 10n ** BigInt(MAX_MAGNITUDE);
const MAX_SIGNIFICANT_DIGITS = 200;

const MAX_REMEMBERED = 4096;
const MAX_REMEMBERED_LENGTH = 32;
const remembered = new Map<string, Milli>();

export function divideRoundingUp(dividend: bigint, divisor: bigint): bigint {
  return (dividend + divisor - 1n) / divisor;
}

export function larger(a: Milli, b: Milli): Milli {
  return a > b ? a : b;
}

export function smaller(a: Milli, b: Milli): Milli {
  return a < b ? a : b;
}

/** `digits` × 10^`exponent` × `factor`, rounded up to a whole number. */
function scale(digits: string, exponent: number, factor: bigint): bigint {
  const significant = digits.replace(/^0+/, '');
  if (significant === '') return 0n;
  const magnitude = significant.length + exponent;
  if (magnitude > MAX_MAGNITUDE) return SATURATED;
  if (magnitude < -MAX_MAGNITUDE) return 1n;
  // Digits past the limit lie far below one milli, and matter only for rounding up.
  const roundsUp = /[1-9]/.test(significant.slice(MAX_SIGNIFICANT_DIGITS));
  const kept = significant.slice(0, MAX_SIGNIFICANT_DIGITS) + (roundsUp ? '1' : '');
  const shift = magnitude - kept.length;
  const value = BigInt(kept) * factor;
  return shift >= 0 ? value * 10n ** BigInt(shift) : divideRoundingUp(value, 10n ** BigInt(-shift));
}

function parse(written: string): Milli | undefined {
  const trimmed = written.trim();
  const parts = trimmed === '' ? null : GRAMMAR.exec(trimmed);
  if (parts === null) return undefined;
  const [, sign, whole = '', fraction = '', binary, power, decimal] = parts;
  let exponent = 3 - fraction.length + Number(power ?? 0);
  if (decimal !== undefined) exponent += SMALL_EXPONENTS[decimal] ?? 3 * (DECIMAL_PREFIXES.indexOf(decimal) + 1);
  const size =
    binary === undefined
      ? scale(whole + fraction, exponent, 1n)
      : smaller(scale(whole + fraction, exponent, 1024n ** BigInt(BINARY_PREFIXES.indexOf(binary) + 1)), BINARY_CAP);
  return sign === '-' ? -size : size;
}

/** Reads a Kubernetes quantity exactly, rounding away from zero to a whole milli. Undefined if it is none. */
export function parseQuantity(written: string): Milli | undefined {
  const known = remembered.get(written);
  if (known !== undefined) return known;
  const amount = parse(written);
  if (amount !== undefined && written.length <= MAX_REMEMBERED_LENGTH) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    remembered.set(written, amount);
  }
  return amount;
}

/** Whether a resource, under its plain or its quota name, is measured in bytes. */
export function isBytes(resource: string): boolean {
  return /(?:^|[./])(?:memory|storage|ephemeral-storage|hugepages-\w+)$/.test(resource);
}

function withLargestPrefix(whole: bigint, base: bigint, prefixes: string, tail: string): string {
  let rest = whole;
  let suffix = '';
  for (const prefix of prefixes) {
    if (rest % base !== 0n) break;
    rest /= base;
    suffix = prefix + tail;
  }
  return `${rest}${suffix}`;
}

/** The shortest usual spelling that is exact: `1500m` of cpu, `1536Mi` or `2G` of memory. */
export function formatQuantity(amount: Milli, resource: string): string {
  if (amount % ONE !== 0n) return `${amount}m`;
  const whole = amount / ONE;
  if (whole === 0n || !isBytes(resource)) return `${whole}`;
  const binary = withLargestPrefix(whole, 1024n, BINARY_PREFIXES, 'i');
  const decimal = withLargestPrefix(whole, 1000n, DECIMAL_PREFIXES, '');
  return decimal.length < binary.length - 1 ? decimal : binary;
}

const MEBIBYTE: Milli = 1024n * 1024n * ONE;

/** The step in which a computed amount is worth writing down. */
function stepFor(amount: Milli, resource: string): Milli {
  if (/(?:^|\.)cpu$/.test(resource)) return 1n;
  return isBytes(resource) && amount >= MEBIBYTE ? MEBIBYTE : ONE;
}

export function roundDown(amount: Milli, resource: string): Milli {
  return amount - (amount % stepFor(amount, resource));
}

export function roundUp(amount: Milli, resource: string): Milli {
  const step = stepFor(amount, resource);
  return divideRoundingUp(amount, step) * step;
}

/** The API server may spell a quantity anew. */
export function isSameQuantity(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && b !== undefined && parseQuantity(a) === parseQuantity(b);
}
