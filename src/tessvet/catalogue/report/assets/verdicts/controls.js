// The verdicts on the page: the header's buttons and status, and the card of a candidate.

const vetterName = (verdict) => verdict.who || "unnamed";

function showVerdictStatus() {
  const outcomes = [...verdictLog.outcomes.values()].filter(({ standing }) => standing.length);
  const disputed = outcomes.filter((outcome) => outcome.disputed).length;
  const unsaved = new Set(verdictLog.unsaved.map(({ verdict }) => signalOf(verdict))).size;
  fill("verdict-status", separated(present([
    outcomes.length > 0 && counted(outcomes.length, "verdict"),
    disputed > 0 && addressLink({ ...NO_FILTERS, tce: "", view: "all", verdict: "disputed" }, `${count(disputed)} disputed`),
    unsaved > 0 && `${counted(unsaved, "change")} ${unstored.size ? "lost if you leave without saving" : "not yet saved to a file"}`,
  ]), ", "));
}

function showVerdictCard(row) {
  const outcome = verdictOf(row);
  for (const button of byId("labels").children) {
    Object.assign(button, { disabled: !canBeJudged(row), ariaPressed: String(outcome.labels.includes(button.value)) });
  }
  const note = ownVerdict(outcome)?.note ?? "";
  if (byId("note").value.trim() !== note) byId("note").value = note;
  byId("note").disabled = !canBeJudged(row);
  const others = rowsWith("signal_id", column("signal_id")(row)).filter((other) => other !== row);
  const lines = inOrder(outcome.log).reverse().map((verdict) => {
    const isReplaced = !outcome.standing.includes(verdict) && (hasLabel(verdict) || verdict.note);
    const said = present([hasLabel(verdict) ? words(verdict.label) : !verdict.note && "cleared", verdict.note]).join(", ");
    return make("li", {}, make(isReplaced ? "s" : "span", {}, make("b", {}, vetterName(verdict)), `: ${said}`),
      !isUndated(verdict) && make("span", { className: "soft" }, ` ${verdict.when.slice(0, 16).replace("T", " ")} UTC`));
  });
  fill("verdict-log",
    outcome.disputed && make("p", { className: "notice" }, "Disputed: it counts as unclear until someone chooses a label."),
    others.length > 0 && make("p", {}, `One verdict covers the ${count(others.length + 1)} TCEs of this signal, also `,
      separated(others.map((other) => tceLink(column("tce_id")(other))), ", ")),
    lines.length > 0 && make("ul", {}, lines));
}

function showVerdicts() {
  showVerdictStatus();
  if (openRow() === null) showRows();
  else showVerdictCard(openRow());
}

function mark(row, change) {
  judge(row, change);
  showVerdicts();
}

function say(...message) {
  const close = make("button", { onclick: () => say() }, "Close");
  fill("message", message.length > 0 && make("p", { className: "notice" }, message, " ", close));
}

async function loadChosenFiles(input) {
  try {
    const { lines, added } = await loadVerdicts([...input.files]);
    const signals = [...new Set(lines.map(signalOf))];
    const elsewhere = signals.filter((signal) => !rowsWith("signal_id", signal).length).length;
    const disputed = signals.filter((signal) => verdictLog.outcomes.get(signal)?.disputed).length;
    const undo = () => {
      added.forEach(removeEntry);
      readLog();
      say();
      showAddress({ relist: true });
    };
    say(`Loaded ${counted(lines.length, "line")} on ${counted(signals.length, "signal")}: ${count(added.length)} new`,
      disputed > 0 && `, ${count(disputed)} disputed`,
      elsewhere > 0 && `, ${count(elsewhere)} outside this report and kept for the next save`, ". ",
      added.length > 0 && make("button", { onclick: undo }, "Undo"));
  } catch (error) {
    say(error.message);
  }
  input.value = "";
  showAddress({ relist: true });
}

function startVerdicts() {
  readLog();
  byId("frame-notice").hidden = !inFrame;
  for (const id of ["verdict-tools", "verdict-inputs"]) byId(id).hidden = inFrame;
  // The second click of a double click on a row of the list can land on a label.
  fill("labels", [...page.labels, CLEAR].map((label, index) =>
    make("button", { value: label, onclick: (event) => event.detail < 2 && mark(openRow(), { label }) },
      make("kbd", {}, label === CLEAR ? "0" : String(index + 1)), ` ${words(label)}`)));
  byId("note").oninput = () => mark(openRow(), { note: byId("note").value.trim() });
  byId("vetter").value = verdictLog.vetter;
  byId("vetter").onchange = () => (setVetter(byId("vetter").value.trim()), showVerdicts());
  byId("save-verdicts").onclick = () => (saveVerdicts(), showVerdicts());
  byId("load-verdicts").onclick = () => byId("verdict-file").click();
  byId("verdict-file").onchange = ({ target }) => loadChosenFiles(target);
  // Another tab may store thousands of entries at once.
  let refresh;
  window.addEventListener("storage", () => {
    clearTimeout(refresh);
    refresh = setTimeout(() => (readLog(), showVerdicts()), 30);
  });
  window.addEventListener("beforeunload", (event) => [...unstored.values()].some((entry) => !entry.saved) && event.preventDefault());
}
