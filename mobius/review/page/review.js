// The page of `mobius review`. Members' text only ever becomes text nodes.

import { sharedRuns } from "./marking.js";

const RETRY_MS = 1500;
const SEARCH_MS = 120;
const HEADINGS = { username: "Username", name: "Name", email: "Address" };
const GONE = "MOBIUS has stopped. Every answer so far is in the file. To go on, run mobius review again.";

const $ = (id) => document.getElementById(id);
let state = null;
let view = "questions"; // or "people", or "finished"
let busy = false;
let retry = null;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

const count = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
const percent = (chance) => (chance > 0.99 ? ">99%" : chance < 0.01 ? "<1%" : `${Math.round(100 * chance)}%`);
const valuesOf = (card) => card.fields.flatMap(([, value]) => value.split(" | ")).filter(Boolean);

function warn(text) {
  $("alert").textContent = text;
  $("alert").hidden = !text;
}

async function request(action, body) {
  const response = await fetch(action, { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  if (!response || response.status === 403) return { error: GONE };
  if (!response.headers.get("Content-Type").includes("json")) return { error: "That failed. The terminal says why." };
  return { ...(await response.json()), locked: response.status === 423 };
}

// Keys that are pressed while an answer is being saved are dropped: they would answer a question not yet seen.
async function act(action, body = {}) {
  if (busy || view === "finished") return;
  clearTimeout(retry);
  retry = null;
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  const reply = await request(action, body);
  if (reply.locked) {
    warn(`Not saved yet. ${reply.error} This page keeps trying.`);
    retry = setTimeout(act, RETRY_MS, action, body);
  } else if (reply.error) {
    warn(reply.error);
  } else {
    if (action === "finish") view = "finished";
    await accept(reply);
  }
  busy = false;
  document.body.removeAttribute("aria-busy");
}

async function accept(reply) {
  state = reply;
  warn(`${state.notice} ${state.obstacle}`.trim());
  $("done").textContent = state.done;
  show();
  if (view === "people") await search();
}

function undo() {
  act(retry ? "state" : "undo"); // any action gives up an answer that still waits for the file
}

function answer(verdict, position) {
  const candidates = view === "questions" ? state?.question?.candidates ?? [] : [];
  const keys = candidates.filter((_, k) => verdict !== "yes" || k === position).map((each) => each.link);
  if (keys.length) act("answer", { keys, text: verdict });
}

function show() {
  const asking = view === "questions" && state.question;
  $("file").textContent = state.file;
  document.title = `${state.file} · MOBIUS review`;
  document.body.dataset.view = view;
  $("questions").hidden = $("answers").hidden = !asking;
  $("people").hidden = view !== "people";
  $("ending").hidden = asking || view === "people";
  $("undo").disabled = !state.can_undo;
  for (const name of ["questions", "people"]) $(`show-${name}`).ariaCurrent = view === name ? "page" : null;
  if (asking) showQuestion(state.question, state.progress);
  else if (view !== "people") showEnding(state.progress);
}

function showProgress({ answered, open, worthwhile, expected }) {
  const share = (part) => (100 * part) / (answered + open);
  $("bar").ariaValueNow = Math.round(share(answered));
  $("bar-done").style.width = `${share(answered)}%`;
  $("bar-worthwhile").style.width = `${share(worthwhile)}%`;
  const longShots = worthwhile && open > worthwhile ? ` · ${count(open - worthwhile, "long shot")}` : "";
  $("counts").textContent = `${answered.toLocaleString("en")} answered · ${(worthwhile || open).toLocaleString("en")} to go${longShots}`;
  const links = expected < 1 ? "less than one link" : `about ${count(Math.round(expected), "link")}`;
  $("gain").textContent = `Expect to find ${links}`;
  $("enough").hidden = worthwhile > 0;
  $("enough").replaceChildren(
    make("b", "", "This is a good place to stop. "),
    `Only long shots are left: ${count(open, "more question")} would find ${links}.`,
  );
}

function showQuestion({ member, candidates, further }, progress) {
  showProgress(progress);
  const several = candidates.length > 1;
  $("prompt").replaceChildren(several ? "Which of these is " : "Is this also ", make("bdi", "", member.label), "?",
    further ? make("small", "", ` If none is, ${count(further, "other candidate")} will follow.`) : "");
  $("none-label").textContent = several ? "None of these" : "Different people";
  const rows = member.fields.map((_, k) => k).filter((k) => [member, ...candidates].some((card) => card.fields[k][1]));
  const fields = (card, others) => rows.map((k) => field(card.fields[k], others));
  const own = make("article", "card member");
  const compare = (others) =>
    own.replaceChildren(origin(member), ...fields(member, others.flatMap(valuesOf)), also(member, others));
  compare(candidates);
  const cards = candidates.map((candidate, k) => {
    const choose = make("button", "primary", make("kbd", "", k + 1), " Same person");
    choose.ariaKeyShortcuts = k + 1;
    const card = make("article", "card candidate", origin(candidate, meter(candidate.probability)),
      ...fields(candidate, valuesOf(member)), also(candidate, [member]), evidence(candidate), choose);
    choose.onclick = () => answer("yes", k);
    choose.onfocus = card.onmouseenter = () => compare([candidate]);
    choose.onblur = card.onmouseleave = () => compare(candidates);
    return card;
  });
  const hadFocus = $("cards").contains(document.activeElement);
  $("cards").style.setProperty("--rows", rows.length + 4);
  $("cards").style.setProperty("--columns", cards.length + 1);
  $("cards").replaceChildren(own, ...cards);
  if (hadFocus) $("prompt").focus();
  if (state.done) scrollTo(0, 0);
}

function origin(card, ...rest) {
  return make("div", "origin", make("bdi", "list", card.list), make("bdi", "id", card.id), ...rest);
}

function meter(probability) {
  if (probability == null) return "";
  const element = make("span", "meter", percent(probability));
  element.style.setProperty("--share", `${100 * probability}%`);
  element.title = "The probability that this is the same person";
  return element;
}

function marked(value, others) {
  const lines = value.split(" | ").map((line) =>
    make("bdi", "value", ...sharedRuns(line, others).map(([text, shared]) => (shared ? make("mark", "", text) : text))));
  return value ? lines : [make("span", "value blank", "—")];
}

function field([name, value], others) {
  const kind = Object.hasOwn(HEADINGS, name) ? name : "";
  const heading = make("span", "heading", HEADINGS[kind] ?? name);
  return make("div", `field ${kind} ${value ? "" : "empty"}`, heading, ...marked(value, others));
}

function also({ also }, others) {
  const lines = also.flatMap((account) => marked(account.label, others.flatMap(valuesOf)).slice(0, 1));
  return make("div", "field also", ...(lines.length ? [make("span", "heading", "Also known as"), make("div", "", ...lines)] : []));
}

function evidence({ evidence = [], rivals = [] }) {
  const item = (kind, ...parts) =>
    make("li", kind, make("span", "unseen", kind === "neutral" ? "" : `${kind}: `), make("span", "words", ...parts));
  const quoted = (words) => words.split("`").map((part, k) => (k % 2 ? make("bdi", "quote", part) : part));
  return make("ul", "evidence",
    ...evidence.map(([kind, words]) => item(kind, ...quoted(words))),
    ...rivals.map(({ label, probability }) =>
      item("neutral", "might also be ", make("bdi", "quote", label), ` (${percent(probability)})`)));
}

function showEnding({ answered, open, unsure }) {
  const finished = view === "finished";
  const left = [open && `${count(open, "question")} still open`, unsure && `${count(unsure, "link")} left unsure`];
  $("ending-title").textContent = finished ? "The result is up to date" : "No questions are left";
  $("ending-text").textContent = [[count(answered, "answer"), ...left].filter(Boolean).join(", "),
    finished ? "You can close this tab." : "Look through People for a wrong one, or finish."].join(". ");
  if (document.activeElement === document.body) $("ending-title").focus();
}

async function search() {
  const text = $("search").value;
  const reply = await request("people", { text });
  if (text !== $("search").value) return;
  if (reply.error) return warn(reply.error);
  const first = reply.count > reply.people.length ? `, of whom ${reply.people.length} are shown` : "";
  $("found").textContent = reply.count
    ? `${count(reply.count, "person", "people")}${first}. The least certain come first.`
    : "Nobody is found.";
  const hadFocus = $("persons").contains(document.activeElement);
  $("persons").replaceChildren(...reply.people.map(personCard));
  if (hadFocus) $("persons").querySelector("article")?.focus();
}

function personCard({ person, link, accounts }) {
  const choosing = !link && accounts.length > 2;
  const split = make("button", "split", choosing ? "Split off the ticked" : "Not the same person");
  const ticked = new Set(choosing ? [] : [link ?? accounts.at(-1).member]);
  const rows = accounts.map((account) => {
    const others = accounts.length > 20 ? [] : accounts.filter((other) => other !== account).flatMap(valuesOf);
    const tick = Object.assign(document.createElement("input"), { type: "checkbox", hidden: !choosing });
    tick.onchange = () => {
      ticked[tick.checked ? "add" : "delete"](account.member);
      split.disabled = !ticked.size || ticked.size === accounts.length;
    };
    const values = account.fields.filter(([, value]) => value).flatMap(([, value]) => marked(value, others));
    return make("label", "account", make("div", "tick", tick, origin(account)), make("div", "values", ...values),
      evidence(account), make("div", "", meter(account.probability)));
  });
  split.disabled = choosing;
  split.hidden = accounts.length < 2;
  split.onclick = () => act("split", { keys: [...ticked] });
  const name = accounts.flatMap((account) => account.fields).find(([name, value]) => name === "name" && value)?.[1];
  const title = make("h2", "", make("bdi", "", name?.split(" | ")[0] ?? accounts[0].label), make("span", "id", person ?? ""));
  return Object.assign(make("article", "card person", title, ...rows, split), { tabIndex: -1 });
}

function open(name) {
  if (!state || view === "finished") return;
  view = name;
  show();
  if (name === "questions") return $(state.question ? "prompt" : "ending-title").focus();
  $("search").select();
  search();
}

function moveFocus(step) {
  const buttons = [...$("cards").querySelectorAll("button")];
  buttons.at(Math.max(buttons.indexOf(document.activeElement), step < 0 ? 0 : -1) + step - buttons.length * (step > 0))?.focus();
}

const KEYS = {
  y: () => state?.question?.candidates.length === 1 && answer("yes", 0),
  n: () => answer("no"),
  0: () => answer("no"),
  u: () => answer("unsure"),
  z: undo,
  p: () => open("people"),
  "/": () => open("people"),
  q: () => open("questions"),
  escape: () => open("questions"),
  arrowright: () => moveFocus(1),
  arrowleft: () => moveFocus(-1),
};

document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  const modified = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
  if (modified || (event.target === $("search") && key !== "escape")) return;
  const action = /^[1-9]$/.test(key) ? () => answer("yes", key - 1) : KEYS[key];
  if (action || (event.repeat && key === "enter")) event.preventDefault();
  if (!event.repeat) action?.();
};

let typing = null;
$("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, SEARCH_MS);
};
$("none").onclick = KEYS.n;
$("unsure").onclick = KEYS.u;
$("undo").onclick = KEYS.z;
$("show-people").onclick = KEYS.p;
$("show-questions").onclick = KEYS.q;
$("finish").onclick = $("finish-now").onclick = () => act("finish");

// Coming back from a spreadsheet shows what was saved there, unless the reviewer has acted meanwhile.
window.onfocus = async () => {
  const shown = state;
  if (!shown || busy || retry || view === "finished") return;
  const reply = await request("state", {});
  if (state !== shown || busy || (!reply.error && !reply.notice && reply.obstacle === shown.obstacle)) return;
  if (reply.error) warn(reply.error);
  else accept(reply);
};
window.onbeforeunload = (event) => retry === null ? undefined : event.preventDefault();
new WebSocket(new URL("presence", location.href.replace(/^http/, "ws"))).onclose = () =>
  setTimeout(() => view === "finished" || warn(GONE), 300);
act("state");
