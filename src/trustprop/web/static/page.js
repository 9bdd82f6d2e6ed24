// After Back, reset the forms, so that they match the page that is shown.
// On a fresh visit, a choice made while the page was still loading stays.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted && performance.getEntriesByType("navigation")[0]?.type === "navigate") return;
  for (const form of document.querySelectorAll("form.ask:not([method=post])")) form.reset();
});

// While an experiment runs, only the content is renewed, so whatever is being typed stays.
async function follow() {
  if (!document.getElementById("waiting")) return;
  try {
    const html = await (await fetch(location.href)).text();
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("main");
    document.getElementById("main").replaceWith(fresh);
  } finally {
    setTimeout(follow, 1000);
  }
}
follow();
