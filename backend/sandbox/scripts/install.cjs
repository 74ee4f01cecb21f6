// Installs an npm package in this folder, and links its program as ./server.
// The request is a line of JSON on stdin, since an image would keep arguments and variables.
// The answer is a line of JSON on stdout. The script lasts until stdin ends, and so does the container.
const { spawn } = require("child_process");
const fs = require("fs");
const path = require("path");
const readline = require("readline");

const scratch = fs.mkdtempSync("/tmp/npm-");
const nodeMajor = parseInt(process.versions.node);

function npm(request) {
  const env = { ...process.env };
  for (const pair of request.proxies || []) env[pair.split("=")[0]] = pair.slice(pair.indexOf("=") + 1);
  if (request.ca) fs.writeFileSync((env.NODE_EXTRA_CA_CERTS = `${scratch}/ca.pem`), request.ca);
  const args = ["install", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=http", "--umask=0", `--cache=${scratch}`];
  args.push("--fetch-retries=1", "--fetch-retry-mintimeout=1000", "--no-package-lock");
  if (request.registry) args.push(`--registry=${request.registry}`);

  return new Promise((resolve, reject) => {
    const child = spawn("npm", [...args, "--", `${request.name}@${request.version}`], { env, stdio: ["ignore", "ignore", "pipe"] });
    // The Node version that each package asks for, of those that this one is too old for.
    const wants = new Map();
    let about, fetched = 0;
    const report = setInterval(() => console.log(JSON.stringify({ fetched })), 2000);
    readline.createInterface({ input: child.stderr }).on("line", (line) => {
      about = /EBADENGINE +package: '(.+)@/.exec(line)?.[1] ?? about;
      const range = /EBADENGINE +required: .*node: '([^']+)'/.exec(line)?.[1] ?? "";
      const newer = (range.match(/(?<![\d.]|<=? *)\d+/g) ?? []).map(Number).find((major) => major >= nodeMajor);
      if (newer) wants.set(about, Math.max(newer, nodeMajor + 1));
      if (line.startsWith("npm http")) fetched++;
      else if (!/^npm warn|_logs/i.test(line)) console.error(line);
    });
    child.on("error", () => reject(new Error("the image has no npm: choose one that has, such as --image node:22-slim")));
    child.on("close", (code) => {
      clearInterval(report);
      if (code === 0) resolve(wants);
      else reject(new Error(`npm exited with code ${code}`));
    });
  });
}

// The program that npx would run.
function program(manifest) {
  const short = path.basename(manifest.name);
  const bins = typeof manifest.bin === "string" ? { [short]: manifest.bin } : (manifest.bin ?? {});
  const names = Object.keys(bins);
  if (new Set(Object.values(bins)).size === 1) return path.basename(names[0]);
  if (names.includes(short)) return short;
  throw new Error(names.length ? `it has several programs: run one with npx -p PACKAGE ${names.join("|")}` : "it has no program to run");
}

async function install(request) {
  const own = request.orProgram && process.env.PATH.split(":").map((folder) => path.join(folder, request.name)).find(fs.existsSync);
  if (own) {
    fs.writeFileSync("server", `#!/bin/sh\nexec ${own} "$@"\n`, { mode: 0o755 });
    return {};
  }
  fs.writeFileSync("package.json", "{}");
  const wants = await npm(request);
  const manifest = JSON.parse(fs.readFileSync(`node_modules/${request.name}/package.json`, "utf8"));
  fs.symlinkSync(`node_modules/.bin/${program(manifest)}`, "server");
  return { version: manifest.version, needsNode: wants.get(request.name), prefersNode: Math.max(0, ...wants.values()) };
}

// Servers write next to their code, as whichever user they run as.
process.umask(0);
process.chdir(__dirname);
readline
  .createInterface({ input: process.stdin })
  .on("close", () => process.exit())
  .once("line", async (line) => {
    const answer = await install(JSON.parse(line)).catch((error) => ({ error: error.message }));
    fs.rmSync(scratch, { recursive: true, force: true });
    // A failure ends the script, so that all of stderr has arrived when it is reported.
    console.log(JSON.stringify({ ...answer, done: true }));
    if (answer.error) process.stdin.destroy();
  });
