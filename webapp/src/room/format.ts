const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });

export const clockOf = (time: number) => CLOCK.format(time);

export function dayOf(time: number): string {
  return isSameDay(time, Date.now()) ? "Today" : DAY.format(time);
}

export function isSameDay(one: number, other: number): boolean {
  return new Date(one).toDateString() === new Date(other).toDateString();
}
