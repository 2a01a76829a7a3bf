/** "1 photo", "1,200 photos". */
export const count = (number: number, one: string, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const duration = (seconds: number) =>
  seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;

export const CHANNEL_NAMES = {
  L: "Lightness",
  a: "Green to red",
  b: "Blue to yellow",
  entropy: "Entropy",
  contrast: "Local contrast",
};
