// Zips made in memory, including ones that no archiver would write.
import { gzipSync } from "node:zlib";

const fields = (...pairs) =>
  Buffer.concat(
    pairs.map(([size, value]) => {
      const bytes = Buffer.alloc(size);
      bytes.writeUIntLE(value, 0, size);
      return bytes;
    }),
  );

/** `entries` maps names to content, or to `{link}`. It can also be a list of such pairs. */
export function zipOf(entries) {
  const files = [];
  const directory = [];
  let offset = 0;
  for (const [path, content] of Array.isArray(entries) ? entries : Object.entries(entries)) {
    const name = Buffer.from(path);
    const bytes = Buffer.isBuffer(content)
      ? content
      : Buffer.from(typeof content === "string" ? content : content.link);
    // A gzip file is a header, the deflated bytes, their CRC and their size.
    const gzip = gzipSync(bytes, { level: 1 });
    const deflated = gzip.subarray(10, -8);
    const shared = Buffer.concat([
      fields([2, 20], [2, 0x800], [2, 8], [4, 0x210000]),
      gzip.subarray(-8, -4),
      fields([4, deflated.length], [4, bytes.length], [2, name.length], [2, 0]),
    ]);
    const mode = typeof content.link === "string" ? 0o120777 : 0o100644;
    const place = fields([2, 0], [2, 0], [2, 0], [4, mode * 0x10000], [4, offset]);
    directory.push(Buffer.concat([fields([4, 0x02014b50], [2, 0x314]), shared, place, name]));
    files.push(Buffer.concat([fields([4, 0x04034b50]), shared, name, deflated]));
    offset += files.at(-1).length;
  }
  const listing = Buffer.concat(directory);
  const count = [2, files.length];
  const end = fields([4, 0x06054b50], [4, 0], count, count, [4, listing.length], [4, offset], [2, 0]);
  return Buffer.concat([...files, listing, end]);
}
