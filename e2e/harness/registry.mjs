// An npm registry that serves the folder /packages, where each version is ID.json and ID.tgz.
import { createReadStream, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";

const manifests = new Map();

function versionsOf(name) {
  for (const file of readdirSync("/packages")) {
    if (file.endsWith(".json") && !manifests.has(file)) {
      manifests.set(file, JSON.parse(readFileSync(`/packages/${file}`, "utf8")));
    }
  }
  return [...manifests]
    .filter(([, manifest]) => manifest.name === name)
    .sort(([, a], [, b]) => a.version.localeCompare(b.version, "en", { numeric: true }));
}

createServer((request, response) => {
  const path = decodeURIComponent(request.url.slice(1));
  if (/^\w+\.tgz$/.test(path)) {
    createReadStream(`/packages/${path}`).pipe(response);
    return;
  }
  const found = versionsOf(path);
  response.writeHead(found.length ? 200 : 404, { "content-type": "application/json" });
  const versions = found.map(([file, manifest]) => [
    manifest.version,
    { ...manifest, dist: { tarball: `http://${request.headers.host}/${file.replace(/json$/, "tgz")}` } },
  ]);
  response.end(JSON.stringify({ name: path, "dist-tags": { latest: versions.at(-1)?.[0] }, versions: Object.fromEntries(versions) }));
}).listen(Number(process.env.PORT), () => console.log("ready"));
