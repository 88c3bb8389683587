export function total(items, percentOff = 0) {
  const full = items.reduce((sum, { cents }) => sum + cents, 0);
  return Math.round(full * (1 - percentOff / 100));
}
