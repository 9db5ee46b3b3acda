import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { version1 } from "../../tests/fixtures/formats.js";
import { decodeLink, encodeLink, LinkError } from "./link.ts";

const pack = (content) => `v1.${deflateSync(content).toString("base64url")}`;
const refused = (fragment, message) =>
  assert.rejects(decodeLink(fragment), (error) => error instanceof LinkError && message.test(error.message));

function random(seed) {
  let state = seed;
  return (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
}

test("a link of version 1 still opens", async () => {
  assert.deepEqual(await decodeLink(version1.link), version1.settings);
});

test("a link gives back every bit of its settings", async () => {
  const settings = { ...version1.settings, text: "θ' = 𝛼 \u0000 \ud800 </script>", set: { a: 0.1 + 0.2, b: 5e-324 } };
  const link = await encodeLink(settings);
  assert.match(link, /^v1\.[\w-]+$/);
  assert.deepEqual(await decodeLink(link), settings);
});

test("a link survives the punctuation of the sentence that it was sent in", async () => {
  assert.deepEqual(await decodeLink(`${version1.link}).`), version1.settings);
});

test("a link that is cut short anywhere says that it is damaged", async () => {
  for (let length = 3; length < version1.link.length; length++)
    await refused(version1.link.slice(0, length), /damaged/);
});

test("a link from a later version says so", () => refused(version1.link.replace("v1", "v2"), /format 2, from a newer/));

test("a link that inflates hugely is refused, with the limit", async () => {
  await refused(pack(Buffer.alloc(100e6, " ")), /limit of 4 MB/);
  await refused(`v1.${"A".repeat(1e6)}`, /limit of 1,000,000 characters/);
});

test("settings that no link could open are given none", async () => {
  await assert.rejects(encodeLink({ text: " ".repeat(5e6), set: {}, options: {} }), /too large for a link/);
});

test("a field of the wrong kind is named", async () => {
  const wrong = {
    text: 1,
    set: { a: "1" },
    paths: 0,
    steps: 1.5,
    seed: "18446744073709551616",
    options: [],
    hidden: 1,
    pin: [],
    axes: { "run/means": { labels: "", x: { log: true, domain: [0, 1] } } },
  };
  for (const [name, value] of Object.entries(wrong)) {
    await refused(pack(JSON.stringify({ text: "", [name]: value })), new RegExp(`“${name}” must be`));
  }
  await refused(pack("[".repeat(1e6) + "]".repeat(1e6)), /damaged/);
});

test("unknown fields are dropped, and no name reaches a prototype", async () => {
  const settings = await decodeLink(
    pack('{"text": "", "extra": 1, "__proto__": {"paths": 5}, "set": {"__proto__": [1]}}'),
  );
  assert.deepEqual(Object.keys(settings).sort(), ["options", "set", "text"]);
  assert.equal(settings.paths, undefined);
  assert.equal(Object.getPrototypeOf(settings.set), Object.prototype);
});

// FUZZ_ROUNDS=1e6 makes a long run of the two tests below.
const rounds = Number(process.env.FUZZ_ROUNDS ?? 1000);

function mutate(text, pieces, below) {
  let result = text;
  for (let edits = 1 + below(3); edits > 0; edits--) {
    const at = below(result.length);
    result = result.slice(0, at) + pieces[below(pieces.length)] + result.slice(at + below(4));
  }
  return result;
}

test("a link with random damage opens unchanged or not at all", async () => {
  const below = random(1);
  for (let round = 0; round < rounds; round++) {
    const link = mutate(version1.link, ["", ..."AZaz09-_.%=+/ é"], below);
    const outcome = await decodeLink(link).catch((error) => error);
    if (!(outcome instanceof LinkError)) assert.deepEqual(outcome, version1.settings, link);
  }
});

test("a well-packed link with random content is refused, or gives settings that make a link again", async () => {
  const below = random(2);
  const pieces = ["", "null", "1e999", "[]", "{}", "[[1]]", "true", "7", "\\u0000", ...'"[]{},:-.'];
  let opened = 0;
  for (let round = 0; round < rounds; round++) {
    const content = mutate(JSON.stringify(version1.settings), pieces, below);
    const outcome = await decodeLink(pack(content)).catch((error) => error);
    if (outcome instanceof LinkError) continue;
    opened++;
    assert.equal(JSON.stringify(await decodeLink(await encodeLink(outcome))), JSON.stringify(outcome), content);
  }
  assert.ok(opened > rounds / 20 && opened < rounds, `${opened} opened`);
});
