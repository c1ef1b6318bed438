-- Joins the modules into one script without their comments: one request, and a third less to load.
-- They then share a scope, so top-level names must differ and imports cannot be renamed.

local function append(parts, seen, folder, name)
  if seen[name] then return end
  seen[name] = true
  local file = assert(io.open(pandoc.path.join({ folder, name }), "r"))
  local code = "\n" .. file:read("a")
  file:close()
  code = code:gsub("\n +", "\n"):gsub("\n/%*%*.-%*/", ""):gsub("\n//[^\n]*", "")
  code = code:gsub('\nimport %b{} from "%./(.-)";', function(imported)
    append(parts, seen, folder, imported)
    return ""
  end)
  parts:insert((code:gsub("\nexport ", "\n")))
end

return function(entry)
  local parts = pandoc.List()
  append(parts, {}, pandoc.path.directory(entry), pandoc.path.filename(entry))
  return table.concat(parts)
end
