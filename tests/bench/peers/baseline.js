// The peer that oncorisk is measured against: LCCM on fastify, doing the same work. It checks a
// hashed key, validates by schema, appends to a SHA-256 chain in SQLite (WAL, FULL, one commit for
// each turn of the event loop) and only then sends a reply of the same size.
//
// Usage: node baseline.js FOLDER KEY. FOLDER/reply.json is a reply of oncorisk's, for its prose.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import Database from "better-sqlite3";
import Fastify from "fastify";

const [folder, key] = process.argv.slice(2);
const prose = JSON.parse(readFileSync(`${folder}/reply.json`, "utf8"));
const clients = new Map([[hash("sha256", `Bearer ${key}`), "bench"]]);

const db = new Database(`${folder}/baseline.db`);
db.pragma("journal_mode = WAL");
db.pragma("synchronous = FULL");
db.pragma("wal_autocheckpoint = 200");
db.exec(`CREATE TABLE audit (number INTEGER PRIMARY KEY, time INTEGER, client TEXT, entry TEXT,
           retry TEXT, hash BLOB);
         CREATE UNIQUE INDEX retries ON audit (client, retry) WHERE retry IS NOT NULL`);
const insert = db.prepare("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?)");
const findRetry = db.prepare("SELECT number, hash FROM audit WHERE client = ? AND retry = ?");

let queue = [];
let head = { number: 0, hash: "" };

const append = db.transaction((jobs, time) =>
  jobs.map(({ client, entry, retry }) => {
    const first = retry && findRetry.get(client, retry);
    if (first) return { number: first.number, hash: first.hash.toString("hex") };
    const number = head.number + 1;
    head = { number, hash: hash("sha256", `${head.hash}${number}${time}${client}${entry}`) };
    insert.run(number, time, client, entry, retry, Buffer.from(head.hash, "hex"));
    return head;
  }),
);

function commit() {
  const jobs = queue;
  queue = [];
  const now = new Date();
  const time = now.toISOString();
  append(jobs, now.getTime()).forEach((entry, i) =>
    jobs[i].done(`${entry.number}-${entry.hash.slice(0, 10)}`, time),
  );
}

const range = (type, minimum, maximum) => ({ type, minimum, maximum });
const body = {
  type: "object",
  required: ["inputs"],
  additionalProperties: false,
  properties: {
    subject: { type: "string", maxLength: 256 },
    inputs: {
      type: "object",
      required: ["years_quit", "vessel_count", "nodule_count"],
      additionalProperties: false,
      properties: {
        years_quit: range("number", 0, 100),
        vessel_count: range("integer", 0, 500),
        nodule_count: range("integer", 1, 500),
      },
    },
  },
};

const app = Fastify();
app.addHook("onRequest", (request, reply, next) => {
  request.client = clients.get(hash("sha256", request.headers.authorization ?? ""));
  if (request.client) next();
  else reply.code(401).send();
});
app.post("/v1/models/lccm/score", { schema: { body } }, (request, reply) => {
  const { subject, inputs } = request.body;
  const terms = {
    years_quit: -0.178 * inputs.years_quit,
    vessel_count: 0.238 * inputs.vessel_count,
    nodule_count: -0.203 * inputs.nodule_count,
  };
  const logit = 1.053 + terms.years_quit + terms.vessel_count + terms.nodule_count;
  const outputs = { probability: 1 / (1 + Math.exp(-logit)) };
  const band = outputs.probability < 0.609 ? "likely-benign" : "follow-up";
  const contributions = { scale: "log_odds", baseline: 1.053, terms };
  const job = {
    client: request.client,
    entry: JSON.stringify({ model: "lccm", version: 1, subject, inputs, outputs, band }),
    retry: request.headers["idempotency-key"] ?? null,
    done: (id, scored_at) =>
      reply.send({ ...prose, id, scored_at, subject, outputs, band, contributions }),
  };
  if (queue.push(job) === 1) setImmediate(commit);
});
console.log(await app.listen({ host: "127.0.0.1", port: 0 }));
