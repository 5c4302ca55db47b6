/** Reads a batch's reply a piece at a time, keeping only the numbers that the charts need. */

const MAX_REFUSALS_KEPT = 10;

/** The rows of the service's own CSV, which has commas, line feeds and RFC 4180's quotes.
 * @param {Blob} blob
 * @returns {AsyncGenerator<string[][]>} */
async function* csvRows(blob) {
  const reader = blob.stream().pipeThrough(new TextDecoderStream()).getReader();
  const cell = /(?:"((?:[^"]|"")*)"|([^",\n]*))([,\n])/y;
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const text = rest + piece.value;
    const rows = [];
    let rowStart = 0;
    let row = [];
    cell.lastIndex = 0;
    for (let match = cell.exec(text); match; match = cell.exec(text)) {
      row.push(match[2] ?? match[1].replaceAll('""', '"'));
      if (match[3] !== "\n") continue;
      rows.push(row);
      row = [];
      rowStart = cell.lastIndex;
    }
    rest = text.slice(rowStart);
    yield rows;
  }
}

/** @param {string} header as "low=2, high=1" */
function parseCounts(header) {
  const pairs = header
    .split(", ")
    .map((pair) => pair.split("="))
    .filter((pair) => pair.length === 2);
  return new Map(pairs.map(([name, value]) => [decodeURIComponent(name), Number(value)]));
}

/** @typedef {Awaited<ReturnType<typeof readListResult>>} ListResult */

/** @param {{blob: Blob, header: (name: string) => string}} reply
 * @param {string} output whose values to keep
 * @param {(rows: number, fraction: number) => void} onProgress */
export async function readListResult(reply, output, onProgress) {
  const counts = parseCounts(reply.header("Oncorisk-Counts"));
  const total = counts.get("rows") ?? 0;
  /** @type {Record<"values" | "lows" | "highs", number[]>} */
  const kept = { values: [], lows: [], highs: [] };
  /** @type {{subject: string, message: string}[]} */
  const refusals = [];
  /** @type {Map<string, number>} */
  const questions = new Map();
  /** @type {Map<string, number> | undefined} */
  let columns;
  let [version, done, warned, unbanded] = [0, 0, 0, 0];
  for await (const rows of csvRows(reply.blob)) {
    for (const row of rows) {
      if (!columns) {
        columns = new Map(row.map((name, i) => [name, i]));
        continue;
      }
      const known = columns;
      const get = (/** @type {string} */ name) => row[known.get(name) ?? -1];
      const status = get("status");
      if (status === "scored" || status === "estimated") {
        kept.values.push(Number(get(`output_${output}`) ?? get(output)));
        if (!get("band")) unbanded++;
      }
      if (status === "bounded") {
        // No threshold is sure to invite someone to whom the model may not apply.
        kept.lows.push(
          get("warnings").includes("may_not_apply") ? -Infinity : Number(get(`${output}_low`)),
        );
        kept.highs.push(Number(get(`${output}_high`)));
      }
      if (status === "invalid" && refusals.length < MAX_REFUSALS_KEPT)
        refusals.push({ subject: get("subject"), message: get("message") });
      const [asked] = get("ask").split(" ");
      if (asked) questions.set(asked, (questions.get(asked) ?? 0) + 1);
      if (get("warnings")) warned++;
      version = Number(get("version"));
      done++;
    }
    onProgress(total, done / (total || 1));
  }
  const [values, lows, highs] = [kept.values, kept.lows, kept.highs].map((list) =>
    Float64Array.from(list).sort(),
  );
  const id = reply.header("Oncorisk-Batch-Id");
  return {
    id,
    version,
    counts,
    bands: parseCounts(reply.header("Oncorisk-Bands")),
    values,
    lows,
    highs,
    refusals,
    questions,
    warned,
    unbanded,
  };
}
