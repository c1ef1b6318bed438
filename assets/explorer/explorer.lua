-- The {{< explorer >}} shortcode. docs/explorer.md lists its options.

local join = dofile(quarto.utils.resolve_path("join.lua"))
local embedded = 0

-- Each check returns nothing for a good value, and otherwise what it expected.
-- A test holds them to the readers in address.js.

local function word(text, ...)
  if not pandoc.List({ ... }):includes(text) then return table.concat({ ... }, " or ") end
end

local function whole(text, low, high)
  if not (text:match("^%d+$") and low <= tonumber(text) and tonumber(text) <= high) then
    return ("a whole number from %d to %d"):format(low, high)
  end
end

local function decimal(text, low, high)
  local plain = text:match("^%-?%d+$") or text:match("^%-?%d+%.%d%d?$")
  if not (plain and low <= tonumber(text) and tonumber(text) <= high) then
    return ("a number from %s to %s, with at most two decimals"):format(low, high)
  end
end

local function list(text, separator, most, check)
  if text == "" then return end
  local count = 0
  for item in (text .. separator):gmatch("(.-)" .. separator) do
    count = count + 1
    local expected = count > most and ("at most %d items"):format(most) or check(item)
    if expected then return expected end
  end
end

local function triple(text, reach, last)
  local a, b, c = text:match("^([^,]*),([^,]*),([^,]*)$")
  if not a then return "three numbers with commas between" end
  return decimal(a, -reach, reach) or decimal(b, -reach, reach) or last(c)
end

local function point(text)
  return triple(text, 10, function(label) return word(label, "0", "1") end)
end

local CHECKS = {
  data = function(text) return word(text, "wide", "narrow", "overlapping", "xor", "four") end,
  margin = function(text) return decimal(text, 0.02, 1) end,
  noise = function(text) return decimal(text, 0.02, 1) end,
  seed = function(text) return whole(text, 0, 9999) end,
  points = function(text) return list(text, ";", 200, point) end,
  start = function(text)
    return text ~= "zero" and triple(text, 100, function(w) return decimal(w, -100, 100) end)
  end,
  order = function(text) return word(text, "random", "listed", "hand") end,
  picks = function(text, options)
    local n = options.data == "four" and 4 or 60
    if options.points then n = select(2, options.points:gsub("[^;]+", "")) end
    return list(text, ",", 1000, function(row) return whole(row, 1, n) end)
  end,
  k = function(text) return text ~= "n" and whole(text, 1, 200) end,
  alpha = function(text) return decimal(text, 0.01, 10) end,
  limit = function(text) return whole(text, 1, 10000) end,
  step = function(text) return text ~= "end" and whole(text, 0, 10000) end,
  show = function(text) return text ~= "" and word(text, "data", "training", "margin", "curves") end,
  fallback = function(text) return not text:match("^%a[%w_-]*$") and "the id of a figure on this page" end,
}

local function faults(args, options)
  local found, names = pandoc.List(), pandoc.List()
  for name in pairs(CHECKS) do names:insert(name) end
  names:sort()
  for _, stray in ipairs(args) do
    found:insert(("%s is not of the form name=value; put a list in quotes"):format(pandoc.utils.stringify(stray)))
  end
  for name, text in pairs(options) do
    local expected = CHECKS[name] and CHECKS[name](text, options)
    if not CHECKS[name] then
      found:insert(("%s is not an option; choose from %s"):format(name, table.concat(names, ", ")))
    elseif expected then
      found:insert(("%s=%s needs %s"):format(name, text, expected))
    end
  end
  return found
end

-- Modules have run, or failed to, by the time that the page is parsed.
local ON_FAILURE = [[<script>addEventListener("DOMContentLoaded", () =>
document.documentElement.classList.toggle("ex-failed", !!document.querySelector(".explorer:not(.ex-live)")))</script>]]

local function load_assets()
  local script = pandoc.path.join({ quarto.project.directory, ".quarto", "explorer.js" })
  local file = assert(io.open(script, "w"))
  file:write(join(quarto.utils.resolve_path("main.js")))
  file:close()
  quarto.doc.add_html_dependency({
    name = "explorer",
    version = "2",
    scripts = { { path = script, attribs = { type = "module" } } },
    stylesheets = { "explorer.css" },
  })
  quarto.doc.include_text("in-header", ON_FAILURE)
end

local function explorer(args, kwargs)
  local options = {}
  for name, value in pairs(kwargs) do options[name] = pandoc.utils.stringify(value) end
  local found = faults(args, options)
  if #found > 0 then -- scripts/check_site.py reports it; to stop here would end the preview
    return pandoc.Div(pandoc.Para(pandoc.Code("explorer: " .. table.concat(found, ". "))), { class = "explorer-fault" })
  end

  local sentence = "The web version of this post has an interactive explorer here"
  embedded = embedded + 1
  if embedded == 1 then load_assets() end
  local fallback, query = options.fallback, pandoc.List()
  options.fallback = nil
  for name, text in pairs(options) do query:insert(name .. "=" .. text) end
  query:sort()

  local words = pandoc.Inlines(sentence .. ", which needs JavaScript.")
  if fallback then
    -- As a link, a misspelt id is caught with the site's other broken links.
    words:extend({ pandoc.Space(), pandoc.Link("This figure", "#" .. fallback), pandoc.Str(" stands in for it.") })
    local hide = "<style>@media screen and (scripting: enabled) { html:not(.ex-failed) #%s { display: none !important; } }</style>"
    quarto.doc.include_text("in-header", hide:format(fallback))
  end
  return pandoc.Div(pandoc.Div(pandoc.Para(words), { class = "ex-fallback" }), {
    id = embedded == 1 and "explorer" or "explorer-" .. embedded,
    class = "explorer",
    ["data-explorer"] = table.concat(query, "&"),
  })
end

return { explorer = explorer }
