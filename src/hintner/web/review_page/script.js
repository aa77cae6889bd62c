"use strict";
// Users' text and labels reach the page only as text nodes.

const POLL_MILLISECONDS = 1000;
const HUES = [205, 35, 140, 320, 265, 0, 175, 70];

let state = null;
let task = "teach";
let sending = false;
let finished = false;
// The sentence under audit: its spans, how many are confirmed, and the selected words.
let draft = null;
let earlierDrafts = [];

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const article = (label) => (/^[aeiou]/i.test(label) ? "an " : "a ");
const key = (name) => make("kbd", "", name);
const fill = (id, ...children) => byId(id).replaceChildren(...children);

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function coloured(element, label) {
  const index = state.labels.indexOf(label);
  element.style.setProperty("--hue", HUES[index] ?? index * 47);
  return element;
}

const chip = (label) => coloured(make("bdi", "label", label), label);

// Talking to the server

function complain(message) {
  byId("problem").hidden = !message;
  byId("problem").textContent = message ?? "";
}

async function fetchState(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const reply = await (await fetch(path, options)).json();
  if (reply.state && reply.state.revision > (state?.revision ?? -1)) {
    state = reply.state;
    render();
  }
  return reply;
}

const UNREACHABLE =
  "hintner review has stopped. Your earlier answers are saved: run it again to go on.";

async function send(path, body) {
  if (sending) return false;
  sending = true;
  try {
    const { error } = await fetchState(path, body);
    complain(error);
    return !error;
  } catch {
    complain(UNREACHABLE);
    return false;
  } finally {
    sending = false;
  }
}

async function poll() {
  if (finished) return;
  try {
    if (!sending) await fetchState("/state");
    if (byId("problem").textContent === UNREACHABLE) complain(null);
  } catch {
    if (!finished) complain(UNREACHABLE);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

// The question

function offer(...ids) {
  for (const id of ["yes", "no", "done", "skip", "marks"]) byId(id).hidden = !ids.includes(id);
}

function askAboutSpan(label) {
  fill("question", "Is this ", article(label), chip(label), "?");
  fill("help", "Yes only if the highlight is the whole mention, with no word more or less.");
  offer("yes", "no", "skip");
}

function renderTeaching({ kind, label, before, subject, after, places }) {
  if (kind === "span") {
    askAboutSpan(label);
    fill("text", before, coloured(make("mark", "marked", subject), label), after);
    if (places > 1) byId("help").append(` Your answer bears on ${counted(places, "place")} in the text.`);
  } else {
    fill("question", "Is there ", article(label), chip(label), " in this sentence?");
    fill("text", subject);
    fill("help", "One is enough, wherever it is.");
    offer("yes", "no", "skip");
  }
}

function selection() {
  const { anchor, cursor } = draft;
  return cursor === null ? null : [Math.min(anchor, cursor), Math.max(anchor, cursor) + 1];
}

function auditedSentence({ words, gaps }, spans) {
  const [first, end] = selection() ?? [0, 0];
  const pieces = [];
  words.forEach((text, index) => {
    const span = spans.find((each) => each.first <= index && index < each.end);
    const selected = first <= index && index < end;
    const gap = make("span", selected && index > first ? "selected" : "", gaps[index]);
    const word = make("span", selected ? "word selected" : "word", text);
    word.dataset.index = index;
    if (!span) pieces.push(gap, word);
    else if (index > span.first) pieces.at(-1).append(gap, word);
    else pieces.push(gap, coloured(make("mark", "marked", word), span.label));
    if (span?.end === index + 1 && isMarking()) pieces.at(-1).append(chip(span.label));
  });
  return pieces;
}

const isMarking = () => task === "audit" && draft !== null && !draft.unchecked.length;

function renderAudit(question) {
  const shown = isMarking() ? draft.spans : draft.unchecked.slice(0, 1);
  fill(
    "text",
    make("span", "context", question.before),
    ...auditedSentence(question, shown),
    make("span", "context", question.after),
  );
  if (!isMarking()) return askAboutSpan(shown[0].label);
  fill("question", "Is any mention missing?");
  fill(
    "help",
    "Click its first and last word, or use ", key("←"), " ", key("→"), " and ", key("Shift"),
    ". Then choose its label. The grey text is only context.",
  );
  offer("marks", "done", "skip");
  for (const button of byId("marks").children) button.disabled = !selection();
}

function makeLabelButtons() {
  const buttons = state.labels.map((label, index) => {
    const button = coloured(make("button", "mark", make("bdi", "", label)), label);
    if (index < 9) button.append(" ", key((button.dataset.key = index + 1)));
    button.onclick = () => mark(label);
    return button;
  });
  const unmark = make("button", "plain", "Unmark ", key("Delete"));
  unmark.dataset.key = "Delete";
  unmark.onclick = () => mark(null);
  fill("marks", ...buttons, unmark);
}

function renderLast(last) {
  byId("undo").disabled = !last && !(task === "audit" && earlierDrafts.length);
  if (!last) return fill("last");
  const short = last.subject.length > 60 ? `${[...last.subject].slice(0, 50).join("")}…` : last.subject;
  const parts = ["Saved: “", make("bdi", "", short), "” "];
  if (task === "teach") parts.push(chip(last.label), " ");
  fill("last", ...parts, make("b", "", last.answer));
}

let shownCard = null;

function renderCard() {
  const { question, last } = state[task];
  if (state.audit.question?.id !== draft?.id) {
    const { id, spans } = state.audit.question ?? {};
    draft = id ? { id, unchecked: spans, spans: [], anchor: null, cursor: null } : null;
    earlierDrafts = [];
  }
  // Screen readers would read the question again at each redrawing.
  const card = JSON.stringify([task, state[task], draft]);
  if (card === shownCard) return;
  shownCard = card;
  if (!byId("marks").children.length) makeLabelButtons();
  for (const id of ["teach", "audit"]) byId(id).setAttribute("aria-pressed", id === task);
  byId("text").className = isMarking() ? "marking" : "";
  renderLast(last);
  if (question) return task === "teach" ? renderTeaching(question) : renderAudit(question);
  fill("question", task === "teach" ? "No questions are left" : "No sentences are left to audit");
  fill("text", "More text would bring more.");
  fill("help");
  offer();
}

// The side panels

function changeList(className, title, sign, { total, commonest }) {
  const item = ({ text, label, count }) =>
    make("li", "", make("bdi", "", text), chip(label), make("span", "count", sign + count));
  const heading = make("h3", "", `${title} ${counted(total, "mention")}`);
  return total ? [heading, make("ul", className, ...commonest.map(item))] : [];
}

function renderModel({ learned, waiting, every, busy, changes, error }) {
  const known = learned ? `Has learned from ${counted(learned, "answer")}.` : "Knows only your hints.";
  const next = waiting ? `Retrains after ${every - waiting} more.` : `Retrains after every ${every}.`;
  fill("status", error ?? `${known} ${busy ? "Retraining: go on answering." : next}`);
  byId("waiting").max = every;
  if (busy) byId("waiting").removeAttribute("value");
  else byId("waiting").value = waiting;
  byId("retrain").disabled = busy || !waiting;
  if (!changes) return fill("changes");
  const lists = [
    ...changeList("gained", "Now finds", "+", changes.gained),
    ...changeList("lost", "No longer finds", "−", changes.lost),
  ];
  fill("changes", ...(lists.length ? lists : [make("h3", "", "It tags your text as before")]));
}

function measure(name, estimate) {
  if (!estimate) return [make("p", "", `${name}: no mention to count yet`)];
  const { share, low, high, right, total } = estimate;
  const range = make("span", "note", ` ${percent(low)} to ${percent(high)}`);
  const figures = make("span", "", make("b", "", percent(share)), range);
  figures.title = `${right} of ${total}`;
  const [band, point] = [make("div", ""), make("div", "point")];
  Object.assign(band.style, { left: percent(low), right: percent(1 - high) });
  point.style.left = percent(share);
  return [make("p", "measure", name, figures), make("div", "scale", band, point)];
}

function renderAccuracy({ sentences, fewest, precision, recall }) {
  if (sentences < fewest) {
    const needed = `${fewest - sentences}${sentences ? " more" : ""}`;
    const note = `Unknown so far. Audit ${needed} of the sentences that the model never trains on.`;
    return fill("accuracy", make("p", "note", note));
  }
  const note = `With 95% intervals, from ${sentences} audited sentences. More narrow them.`;
  fill("accuracy", ...measure("Precision", precision), ...measure("Recall", recall), make("p", "note", note));
}

function render() {
  if (!finished) renderCard();
  renderModel(state.model);
  renderAccuracy(state.accuracy);
  const [answers, model] = [state.answers_file, state.model_folder].map((p) => make("code", "", p));
  fill("files", "Each answer is saved at once in ", answers, ", and each new model in ", model, ".");
}

// What the user does

function revise(change) {
  earlierDrafts.push(draft);
  draft = { ...draft, ...change };
  renderCard();
}

function mark(label) {
  const [first, end] = selection();
  const spans = draft.spans.filter((span) => span.end <= first || end <= span.first);
  if (label !== null) spans.push({ first, end, label });
  revise({ spans, anchor: null, cursor: null, resume: end - 1 });
}

function select(anchor, cursor) {
  draft = { ...draft, anchor, cursor };
  renderCard();
}

function answer(value) {
  if (task === "teach" || value === "skip" || Array.isArray(value)) {
    return send("/answer", { id: state[task].question.id, answer: value });
  }
  const [span, ...unchecked] = draft.unchecked;
  revise({ unchecked, spans: value === "yes" ? [...draft.spans, span] : draft.spans });
}

function undo() {
  if (task === "teach" || !earlierDrafts.length) return send("/undo", { id: state[task].last.id });
  draft = earlierDrafts.pop();
  renderCard();
}

function turnTo(name) {
  task = name;
  renderCard();
}

async function finish() {
  if (sending) return;
  finished = true;
  fill("question", "Finishing…");
  fill("text", "The model is learning your last answers.");
  for (const id of ["help", "last"]) fill(id);
  for (const id of ["choices", "marks"]) byId(id).hidden = true;
  for (const id of ["teach", "audit", "finish"]) byId(id).disabled = true;
  if (!(await send("/finish", {}))) {
    fill("question", "The model is not saved");
    return fill("text", "Your answers are. Mend the fault, then load this page again.");
  }
  fill("question", "The model is saved");
  fill("text", "You can close this page. The same command goes on from here another time.");
}

const actions = {
  yes: () => answer("yes"),
  no: () => answer("no"),
  skip: () => answer("skip"),
  done: () => (selection() ? complain("Choose a label for the selected words, or press Escape.") : answer(draft.spans)),
  undo,
  teach: () => turnTo("teach"),
  audit: () => turnTo("audit"),
  retrain: () => send("/retrain", {}),
  finish,
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = () => state && action();

document.addEventListener("click", (event) => {
  // After a click, Enter must not press the same button again.
  if (event.detail && event.target.closest("button")) byId("card").focus({ preventScroll: true });
  const word = event.target.closest(".marking .word");
  if (!word) return;
  const index = Number(word.dataset.index);
  if (draft.cursor === null) select(index, index);
  else if (draft.cursor === index) select(null, null);
  else select(draft.anchor, index);
});

function moveCursor(event) {
  const last = state.audit.question.words.length - 1;
  const forward = (event.key === "ArrowRight") === byId("text").matches(":dir(ltr)");
  const from = draft.cursor ?? draft.resume ?? (forward ? -1 : last + 1);
  const cursor = Math.min(last, Math.max(0, from + (forward ? 1 : -1)));
  select(event.shiftKey ? (draft.anchor ?? cursor) : cursor, cursor);
}

function keyName(event) {
  // On a keyboard without Latin letters, the key in the same place counts.
  if (/^Digit\d$/.test(event.code)) return event.code.at(-1);
  if (/^[a-z]$/i.test(event.key)) return event.key.toLowerCase();
  if (/^Key[A-Z]$/.test(event.code)) return event.code.at(-1).toLowerCase();
  return event.key === "Backspace" ? "Delete" : event.key;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || finished) return;
  if (event.key === "Enter" && event.target.closest("button")) return;
  const name = keyName(event);
  const button = [...document.querySelectorAll("[data-key]")].find((b) => b.dataset.key === name);
  if (isMarking() && ["ArrowLeft", "ArrowRight"].includes(name)) moveCursor(event);
  else if (isMarking() && name === "Escape") select(null, null);
  else if (!button || button.closest("[hidden]")) return;
  else if (!event.repeat) button.click();
  event.preventDefault();
});

poll();
