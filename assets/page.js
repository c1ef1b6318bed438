// A box that scrolls sideways must be reachable by keyboard, but only while it scrolls.
const observer = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.setAttribute("tabindex", "0");
    else target.removeAttribute("tabindex");
  }
});
document
  .querySelectorAll('pre, div.sourceCode, .cell-output-display, math[display="block"]')
  .forEach((box) => observer.observe(box));
