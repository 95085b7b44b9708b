-- Sends in turn the requests in a file, where a NUL ends each, and counts the answers that allow.
local requests, sent = {}, 0
local threads = {}
allowed = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  for one in assert(io.open(args[1], "rb")):read("*a"):gmatch("(%Z+)%z") do
    table.insert(requests, one)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function response(_, _, body)
  if body:find('"allowed":true', 1, true) then allowed = allowed + 1 end
end

function done(summary)
  print(string.format("answered %d, allowed %d", summary.requests, threads[1]:get("allowed")))
end
