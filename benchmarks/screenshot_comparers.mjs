// Reads lines of JSON, [comparers, old PNG, new PNG], and answers which comparers see a difference.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(`${process.cwd()}/`);
const { PNG } = require("pngjs");
const pixelmatch = (await import(require.resolve("pixelmatch"))).default;
const playwright = require("playwright-core/lib/coreBundle").utils.getComparator("image/png");

const comparers = {
  pixelmatch(...files) {
    const [one, other] = files.map((file) => PNG.sync.read(file));
    return pixelmatch(one.data, other.data, null, one.width, one.height) > 0;
  },
  "Playwright's ssim-cie94": (one, other) => playwright(one, other, { comparator: "ssim-cie94" }),
  "Playwright's default": (one, other) => playwright(one, other, {}),
  "Playwright's default, with 0.1% of pixels allowed": (one, other) =>
    playwright(one, other, { maxDiffPixelRatio: 0.001 }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [names, ...paths] = JSON.parse(line);
  const files = paths.map((path) => readFileSync(path));
  console.log(JSON.stringify(names.filter((name) => comparers[name](...files))));
}
