/** The command that makes the same call as the form. It never holds the key. */

/** @param {string} text */
function quoted(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** @param {string} target
 * @param {ScoreRequest} request
 * @param {File} [file] */
export function curlCommand(target, request, file) {
  const json = JSON.stringify(request);
  const body = file
    ? [
        `--form-string ${quoted(`request=${json}`)}`,
        `--form ${quoted(`genotypes=@"${file.name.replace(/["\\]/g, "\\$&")}"`)}`,
      ]
    : [`--json ${quoted(json)}`];
  const address = quoted(new URL(target, location.href).href);
  return [`curl ${address}`, '-H "Authorization: Bearer $KEY"', ...body].join(" \\\n  ");
}
