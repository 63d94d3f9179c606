// Starts the page.

function followAddress() {
  if (!inFrame) readAddress();
  typingIn = null;
  showAddress();
}

startVerdicts();
startOverview();
startControls();
startTable();
startCandidate();
followAddress();
document.addEventListener("keydown", onKey);
window.addEventListener("popstate", followAddress);
// A browser that comes back to the page puts its own memory of the controls into them.
window.addEventListener("pageshow", () => showControls());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawCharts);
