// In the preview only: follow the status that preview.py writes for this post.
const notice = /** @type {HTMLElement} */ (document.querySelector("#run-notice"));

setInterval(async () => {
  const response = await fetch(String(notice.dataset.status), { cache: "no-store" }).catch(() =>
    null
  );
  if (!response?.ok) return;
  const { confirmed, message = "There are new results. Updating the page…", fault = false } =
    await response.json();
  notice.hidden = confirmed === notice.dataset.shown;
  notice.classList.toggle("fault", fault);
  if (notice.textContent !== message) notice.textContent = message;
}, 400);
