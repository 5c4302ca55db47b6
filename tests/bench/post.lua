-- For load.py. The request is formatted once, so that wrk takes little of the two cores.
local pieces, count = {}, 0
local PLACE = "@@@@@@@@@"

function init()
  wrk.headers["Content-Type"] = wrk.headers["Content-Type"] or "application/json"
  if os.getenv("RETRIES") ~= "" then
    wrk.headers["Idempotency-Key"] = os.getenv("RETRIES") .. "-" .. PLACE
  end
  local text = wrk.format("POST", nil, nil, (os.getenv("BODY"):gsub("@@", PLACE)))
  for piece in (text .. PLACE):gmatch("(.-)" .. PLACE) do
    pieces[#pieces + 1] = piece
  end
end

function request()
  count = count + 1
  return table.concat(pieces, string.format("%09d", count))
end

function done(summary, latency)
  local e = summary.errors
  print(string.format('{"rate": %f, "p99_ms": %f, "max_ms": %f, "failures": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000, latency.max / 1000,
    e.connect + e.read + e.write + e.status + e.timeout))
end
