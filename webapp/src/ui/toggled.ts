export function toggled<Item>(chosen: Item[], item: Item): Item[] {
  return chosen.includes(item) ? chosen.filter((other) => other !== item) : [...chosen, item];
}
