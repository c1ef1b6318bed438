// A Quarto engine for posts. Quarto's own either runs a post while a save waits, or trusts
// its stored outputs. This one asks prepare.py, and leaves the rest to Quarto's Jupyter tools.

/** @typedef {{cell_type: string, source: string | string[], outputs?: object[]}} Cell */
/** @typedef {{cells: Cell[]}} Notebook */

const ROOT = new URL("..", import.meta.url);
const PREVIEWING = Deno.args[0] === "preview";
const FRONT_MATTER = /^\s*---\n\s*[\w-]+:[^]*\n---/;
const FENCE_OR_RULE = /(```|~~~)[^]*?\1|(?<=^\s*|\n\n)---(?= *(\n|$))/g;

/** @type {any} Quarto's interface for engines */
let quarto;

/**
 * In Jupyter `---` is a rule, where Quarto would read on for YAML.
 * @param {Notebook} notebook
 */
function withRules(notebook) {
  for (const cell of notebook.cells) {
    const source = [cell.source].flat().join("");
    if (cell.cell_type !== "markdown" || FRONT_MATTER.test(source)) continue;
    cell.source = source.replace(FENCE_OR_RULE, (found, fence) => fence ? found : "***").split(
      /(?<=\n)/,
    );
  }
  return notebook;
}

/**
 * The prose, from which Quarto takes a post's settings and what it shows in lists.
 * @param {string} file
 */
function prose(file) {
  const saved = Deno.readTextFileSync(file);
  try {
    const text = file.endsWith(".ipynb")
      ? quarto.jupyter.markdownFromNotebookJSON(withRules(JSON.parse(saved)))
      : saved;
    const { draft } = quarto.markdownRegex.extractYaml(frontMatter(text));
    return draft === true && !PREVIEWING ? "---\ndraft: true\n---\n" : text;
  } catch { // so that the preview lives, and prepare.py can name the fault
    return `---\ntitle: Unreadable post\ndraft: ${/draft: *true/.test(saved)}\n---\n`;
  }
}

/**
 * Quarto gets no more than this to check, since a fault that it finds ends the preview.
 * @param {string} text
 */
const frontMatter = (text) => text.match(/^---\r?\n\s*[\w#-][^]*?\n---/m)?.[0].concat("\n") ?? "";

/**
 * @param {string} file
 * @returns {Promise<Notebook>}
 */
async function prepared(file) {
  const args = ["-m", "scripts.prepare", file];
  const { success, stdout } = await new Deno.Command("python", {
    args,
    cwd: ROOT,
    stderr: "inherit",
  }).output();
  if (!success) throw new Error();
  return withRules(JSON.parse(new TextDecoder().decode(stdout)));
}

/**
 * @param {Notebook} notebook
 * @param {any} options
 */
async function converted(notebook, options) {
  const { format, target, tempDir } = options;
  // Quarto would fetch jQuery and require.js for any HTML output, even a table.
  const scripted = notebook.cells.some((cell) =>
    /<script|javascript"/.test(JSON.stringify(cell.outputs ?? []))
  );
  const assets = quarto.jupyter.assets(target.input, format.pandoc.to);
  const result = await quarto.jupyter.toMarkdown(notebook, {
    executeOptions: options,
    language: "python",
    assets,
    execute: format.execute,
    keepHidden: format.render["keep-hidden"],
    toHtml: true,
    figFormat: format.execute["fig-format"],
    figDpi: format.execute["fig-dpi"],
  });
  return {
    markdown: result.cellOutputs.map((/** @type {{markdown: string}} */ cell) => cell.markdown)
      .join(""),
    supporting: [`${assets.base_dir}/${assets.supporting_dir}`],
    filters: [],
    includes: scripted ? quarto.jupyter.resultIncludes(tempDir, result.dependencies) : undefined,
    preserve: result.htmlPreserve,
    postProcess: Object.keys(result.htmlPreserve ?? {}).length > 0,
  };
}

/**
 * Quarto calls this whenever it reads the project.
 * @param {any} api
 */
function init(api) {
  if (quarto) return;
  quarto = api;
  Deno.env.set("BLOG_PREVIEW", String(PREVIEWING));
  if (!PREVIEWING) return;
  const args = ["-m", "scripts.watcher", String(Deno.pid)];
  new Deno.Command("python", { args, cwd: ROOT, stdin: "null" }).spawn().unref();
}

export default {
  name: "post",
  quartoRequired: ">=1.9",
  init,
  validExtensions: () => [".ipynb", ".qmd"],
  claimsFile: (/** @type {string} */ file) => /(^|\/)posts\/[^/]+\/index\.(ipynb|qmd)$/.test(file),
  claimsLanguage: () => false,
  launch: () => ({
    name: "post",
    canFreeze: false,
    markdownForFile: (/** @type {string} */ file) =>
      quarto.mappedString.fromString(frontMatter(prose(file)), file),
    partitionedMarkdown: (/** @type {string} */ file) =>
      quarto.markdownRegex.partition(prose(file)),
    target(/** @type {string} */ file) {
      const markdown = this.markdownForFile(file);
      return {
        source: file,
        input: file,
        markdown,
        metadata: quarto.markdownRegex.extractYaml(markdown.value),
      };
    },
    async execute(/** @type {any} */ options) {
      const notebook = await prepared(options.target.source);
      return converted(notebook, options).catch((error) => {
        const message = `${options.target.source}: ${error.message}`;
        if (!options.previewServer) throw new Error(message);
        console.error(message);
        return {
          markdown: `~~~~ {.preview-notice .fault}\n${message}\n~~~~\n`,
          supporting: [],
          filters: [],
        };
      });
    },
    dependencies: () => ({ includes: {} }),
    postprocess: (/** @type {any} */ options) =>
      quarto.text.postProcessRestorePreservedHtml(options),
  }),
};
