// JSON is handled as text throughout, because JSON.parse would round large numbers.
import { applyEdits, createScanner, findNodeAtLocation, modify, parseTree, type Node } from "jsonc-parser";

const MAX_DEPTH = 100;

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The tokens of JSON text, white space included. */
export function tokensOf(text: string): string[] {
  const scanner = createScanner(text);
  const tokens = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    tokens.push(text.slice(scanner.getTokenOffset(), scanner.getPosition()));
  }
  return tokens;
}

const significantTokensOf = (text: string) => tokensOf(text).filter((token) => token.trim());

export const compact = (json: string): string => significantTokensOf(json).join("");

/** Undefined if `text` is not JSON, or is nested too deep to be read. */
export function indented(text: string): string | undefined {
  if (!isJson(text)) return undefined;
  let result = "";
  let depth = 0;
  let previous = "";
  for (const token of significantTokensOf(text)) {
    const opened = previous === "{" || previous === "[";
    const closes = token === "}" || token === "]";
    depth += Number(opened) - Number(closes);
    if (depth > MAX_DEPTH) return undefined;
    if (opened !== closes || previous === ",") result += "\n" + "  ".repeat(depth);
    result += token === ":" ? ": " : token;
    previous = token;
  }
  return result;
}

type Path = (string | number)[];

/** Reads a path like `items[0].price` or `["odd key"].x`. */
export function parsePath(text: string): Path | undefined {
  const steps = [...text.matchAll(/(?:^\.?|\.)([^.["\]]+)|\.?\[(\d+|"(?:[^"\\]|\\.)*")\]/gy)];
  if (steps.length === 0 || steps.map(([step]) => step).join("") !== text) return undefined;
  if (steps.some(([, , index]) => index !== undefined && !isJson(index))) return undefined;
  return steps.map(([, name, index = ""]) => name ?? (JSON.parse(index) as string | number));
}

/** The path as jq writes it, with a leading dot where it starts with a plain name. */
export function pathText(path: Path): string {
  const isPlain = (step: Path[number]) => typeof step === "string" && /^[a-z_]\w*$/i.test(step);
  return path.map((step) => (isPlain(step) ? `.${step}` : `[${JSON.stringify(step)}]`)).join("");
}

/** The path and the JSON text of each plain value in `text`. */
export function leavesOf(text: string): { path: Path; value: string }[] {
  const walk = (node: Node | undefined, path: Path): ReturnType<typeof leavesOf> => {
    if (!node) return [];
    if (!node.children) return path.length > 0 ? [{ path, value: text.substr(node.offset, node.length) }] : [];
    return node.children.flatMap((child, index) =>
      node.type === "array"
        ? walk(child, [...path, index])
        : walk(child.children?.[1], [...path, child.children?.[0]?.value as string]),
    );
  };
  return indented(text) === undefined ? [] : walk(parseTree(text), []);
}

/** `text` with the JSON text `value` at `path`, and every other byte kept. Throws if it has no such place. */
export function withField(text: string, path: Path, value: string): string {
  if (!isJson(text)) throw new Error("The payload is not JSON.");
  try {
    const placed = applyEdits(text, modify(text, path, 0, {}));
    const { offset, length } = findNodeAtLocation(parseTree(placed)!, path)!;
    return placed.slice(0, offset) + value + placed.slice(offset + length);
  } catch {
    throw new Error(`The payload has no place for ${pathText(path)}.`);
  }
}
