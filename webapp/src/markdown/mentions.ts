/** Splits text so that every odd part is an `@name`, without a sentence's closing punctuation. */
export function splitAtMentions(text: string): string[] {
  return text.split(/(?<![\w@])(@[\w.-]*[a-z0-9])/i);
}

export function nameIn(mention: string): string {
  return mention.slice(1).toLowerCase();
}

export function namesIn(text: string): string[] {
  return splitAtMentions(text)
    .filter((_, index) => index % 2)
    .map(nameIn);
}
